MATCH (graph:Graphrec)
RETURN graph.revision AS revision
