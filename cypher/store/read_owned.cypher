UNWIND $users AS key
MATCH (user:User {key: key})-[:RATED]->(item) USING INDEX user:User(key)
WITH key, collect(item.key) AS owned
RETURN collect(key) AS users, collect(owned) AS items
