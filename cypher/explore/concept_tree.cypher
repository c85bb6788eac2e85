// The concept tree, with the number of items at or below each concept.
// $facet = "": only this facet, such as type or colour
// $limit = 60: the most concepts, those with the most items
MATCH (concept:Concept) WHERE $facet IN ['', concept.facet]
WITH concept, CASE
  WHEN EXISTS { (concept)<-[:SUBCLASS_OF]-() } THEN COUNT {
    MATCH (concept)<-[:SUBCLASS_OF*0..]-(below)
    WITH DISTINCT below
    MATCH (below)<-[:HAS]-(item)
    RETURN DISTINCT item
  }
  ELSE COUNT { (concept)<-[:HAS]-() }
END AS items
WHERE items > 0
WITH * ORDER BY items DESC, concept.name LIMIT $limit
CALL (concept) {
  MATCH graph = (concept)-[:SUBCLASS_OF*0..]->(root) WHERE NOT EXISTS { (root)-[:SUBCLASS_OF]->() }
  WITH graph, reverse([step IN nodes(graph) | step.name]) AS names ORDER BY names LIMIT 1
  RETURN graph, names
}
WITH * ORDER BY concept.facet, names
RETURN concept.facet AS facet,
  reduce(text = names[0], name IN tail(names) | text + ' > ' + name) AS concept, items, graph
