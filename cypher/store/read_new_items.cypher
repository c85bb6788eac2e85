MATCH (graph:Graphrec)
WITH coalesce(graph.groupColumn, 'Column_none') AS column,
  coalesce(graph.textColumns, ['title']) AS texts
UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
RETURN key, [name IN texts | item[name]] AS texts,
  toStringOrNull(item[column]) AS group, COLLECT {
  MATCH (item)-[:HAS]->()-[:SUBCLASS_OF*0..]->(concept)
  WITH DISTINCT concept
  RETURN [concept.facet, concept.name]
} AS concepts
