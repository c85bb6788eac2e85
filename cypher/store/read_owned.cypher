UNWIND $users AS key
MATCH (user:User {key: key})-[:RATED]->(item) USING INDEX user:User(key)
RETURN collect(key) AS users, collect(item.key) AS items
