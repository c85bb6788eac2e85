MATCH (graph:Graphrec)
SET graph.importOf = $id, graph.groupColumn = $group, graph.firstFormat = $firstFormat
