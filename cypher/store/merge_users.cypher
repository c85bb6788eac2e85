UNWIND range(0, size($keys) - 1) AS row
MERGE (user:User {key: $keys[row]})
ON CREATE SET user.id = $ids[row], user.revision = $revision
