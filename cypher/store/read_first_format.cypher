// A graph that began before format 3 does not say in which it did.
MATCH (graph:Graphrec)
RETURN coalesce(graph.firstFormat, 2) AS format
