// Only their derived rows have changed.
UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX user:User(key)
SET user.factRevision = coalesce(user.factRevision, user.revision)
SET user.revision = $revision
