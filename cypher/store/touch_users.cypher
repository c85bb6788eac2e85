UNWIND $keys AS key
MATCH (user:User {key: key})
WHERE user.revision < $revision
SET user.revision = $revision
