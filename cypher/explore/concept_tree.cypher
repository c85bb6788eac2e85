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
  MATCH path = (concept)-[:SUBCLASS_OF*0..]->(root) WHERE NOT EXISTS { (root)-[:SUBCLASS_OF]->() }
  WITH path, reverse([step IN nodes(path) | step.name]) AS names ORDER BY names LIMIT 1
  RETURN path, names
}
WITH * ORDER BY concept.facet, names
// A concept at the top is drawn with an item, or a concept with items, that is below it.
WITH *, COLLECT {
  WITH path WHERE length(path) = 0
  MATCH (concept)<-[edge:SUBCLASS_OF|HAS]-(below)
  WHERE below:Item OR EXISTS { (below)<-[:SUBCLASS_OF*0..]-()<-[:HAS]-() }
  WITH edge, below LIMIT 1
  UNWIND [edge, below] AS part
  RETURN part
} AS example
WITH concept.facet AS facet,
  reduce(text = names[0], name IN tail(names) | text + ' > ' + name) AS concept, items,
  nodes(path) + relationships(path) + example AS graph
RETURN facet, concept, items, graph
