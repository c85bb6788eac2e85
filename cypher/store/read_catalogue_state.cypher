MATCH (graph:Graphrec)
RETURN coalesce(graph.facetColumns, []) AS facets, coalesce(graph.otherColumns, []) AS others,
  COUNT { (:Item) } AS items,
  COUNT { MATCH (item:Item) WHERE item.title IS NOT NULL OR EXISTS { (item)-[:HAS]->() } } AS described,
  COUNT {
    MATCH (item:Item) WHERE EXISTS { (item)-[:HAS]->(:Concept {facet: 'type', inOntology: true}) }
  } AS typed
