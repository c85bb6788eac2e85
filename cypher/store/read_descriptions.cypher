UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
RETURN properties(item) AS properties,
  COLLECT { MATCH (item)-[:HAS]->(concept) RETURN concept.iri } AS concepts
