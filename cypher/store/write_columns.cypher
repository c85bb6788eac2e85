MATCH (graph:Graphrec)
SET graph.facetColumns = $facets, graph.otherColumns = $others
