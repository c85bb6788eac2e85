MATCH (graph:Graphrec)
SET graph.facetColumns = $facets, graph.otherColumns = $others, graph.textColumns = $texts,
  graph.chosenRoles = $chosen, graph.columnTypes = $types, graph.listColumns = $lists,
  graph.pathColumns = $paths
