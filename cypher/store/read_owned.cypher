UNWIND $users AS key
MATCH (:User {key: key})-[:RATED]->(item)
RETURN collect(key) AS users, collect(item.key) AS items
