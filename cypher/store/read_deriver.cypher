// Which process derives edges, and for how many milliseconds it has been silent.
MATCH (graph:Graphrec)
RETURN graph.deriver AS deriver, timestamp() - coalesce(graph.derivedAt, 0) AS silent,
  timestamp() AS now
