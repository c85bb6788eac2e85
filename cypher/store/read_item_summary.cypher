MATCH (item:Item {key: $item}) USING INDEX SEEK item:Item(key)
RETURN COUNT { (item)<-[:RATED]-() } AS users,
  COLLECT { MATCH (item)-[:HAS]->(concept) RETURN concept.name AS name ORDER BY name } AS concepts
