// Returns those of the users who were still pending. One who has changed again goes to the back.
UNWIND range(0, size($keys) - 1) AS row
MATCH (user:User {key: $keys[row]}) USING INDEX SEEK user:User(key)
WHERE user.pending IS NOT NULL
SET user.pending = CASE WHEN user.revision <> $revisions[row] THEN timestamp() END
RETURN collect(user.key) AS keys
