MATCH (graph:Graphrec)
SET graph.buildProblem = $problem
