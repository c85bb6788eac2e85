// An item has at most one type, so degrees count them with no pass over the items.
MATCH (graph:Graphrec)
CALL () {
  MATCH (concept:Concept {facet: 'type', inOntology: true})
  RETURN sum(COUNT { (concept)<-[:HAS]-() }) AS typed
}
RETURN coalesce(graph.facetColumns, []) AS facets, coalesce(graph.otherColumns, []) AS others,
  coalesce(graph.textColumns, ['title']) AS texts,
  [graph.chosenRoles, graph.columnTypes, graph.listColumns, graph.pathColumns] AS mappings,
  coalesce(graph.ownOntology, false) AS own, COUNT { (:Item) } AS items, typed,
  graph.groupColumn AS group
