UNWIND $users AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
RETURN properties(user) AS own
