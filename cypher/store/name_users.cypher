UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
RETURN collect(key) AS keys, collect(user.id) AS ids
