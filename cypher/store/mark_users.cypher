// Only their derived rows have changed.
UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
SET user.factRevision = coalesce(user.factRevision, user.revision)
SET user.revision = $revision
