// Edges that are being derived may rest on what is removed.
MATCH (graph:Graphrec)
SET graph.removals = coalesce(graph.removals, 0) + 1
