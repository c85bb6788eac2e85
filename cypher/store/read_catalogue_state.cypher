MATCH (graph:Graphrec)
RETURN coalesce(graph.facetColumns, []) AS facets, coalesce(graph.otherColumns, []) AS others,
  coalesce(graph.textColumns, ['title']) AS texts, coalesce(graph.chosenRoles, '{}') AS chosen,
  coalesce(graph.ownOntology, false) AS own,
  COUNT { (:Item) } AS items,
  COUNT { MATCH (item:Item) WHERE item.title IS NOT NULL OR EXISTS { (item)-[:HAS]->() } } AS described,
  COUNT {
    MATCH (item:Item) WHERE EXISTS { (item)-[:HAS]->(:Concept {facet: 'type', inOntology: true}) }
  } AS typed
