// Those of $keys of whom no fact tells.
UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
WHERE NOT EXISTS { (user)-[:RATED|FOLLOWS|GAVE]-() }
RETURN collect(key) AS keys
