MATCH (user:User {id: $id})
RETURN COLLECT { MATCH (user)-[:RATED]->(item) RETURN item.key } AS owned
