MERGE (graph:Graphrec {name: 'graphrec'})
ON CREATE SET graph.revision = 0, graph.builds = 0, graph.firstFormat = $format
SET graph.format = $format, graph.lacksSchema = null
