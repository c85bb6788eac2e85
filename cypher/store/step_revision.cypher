// Locks the counter until the transaction ends, which puts writers in order.
MATCH (graph:Graphrec)
SET graph.revision = graph.revision + $step
RETURN graph.revision AS revision
