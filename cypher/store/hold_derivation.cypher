// It locks the counter, so the revision is a whole one.
MATCH (graph:Graphrec)
SET graph.deriver = $deriver, graph.derivedAt = timestamp()
RETURN graph.revision AS revision, coalesce(graph.removals, 0) AS removals, COLLECT {
  MATCH (build:Build {current: true}) RETURN build.number
}[0] AS build
