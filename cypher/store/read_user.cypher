MATCH (user:User {id: $id}) USING INDEX user:User(id)
RETURN COLLECT { MATCH (user)-[:RATED]->(item) RETURN item.key } AS owned
