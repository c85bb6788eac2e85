// Their facts have changed.
UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
WHERE user.revision < $revision OR user.factRevision IS NOT NULL
SET user.revision = $revision, user.factRevision = null
