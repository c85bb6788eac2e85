// Their edges are yet to follow.
UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
SET user.pending = coalesce(user.pending, timestamp())
