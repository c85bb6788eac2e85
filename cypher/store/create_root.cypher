MERGE (graph:Graphrec {name: 'graphrec'})
ON CREATE SET graph.revision = 0, graph.builds = 0
SET graph.format = $format
