UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX user:User(key)
WHERE user.revision < $revision
SET user.revision = $revision
