// Their facts have changed. With $pending, their edges are yet to follow.
UNWIND range(0, size($keys) - 1) AS row
MERGE (user:User {key: $keys[row]})
ON CREATE SET user.id = $ids[row]
SET user.revision = $revision, user.factRevision = null,
  user.pending = coalesce(user.pending, CASE WHEN $pending THEN timestamp() END)
