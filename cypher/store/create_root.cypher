MERGE (graph:Graphrec {name: 'graphrec'})
ON CREATE SET graph.format = $format, graph.revision = 0, graph.builds = 0
