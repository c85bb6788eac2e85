MATCH (graph:Graphrec)
MATCH (build:Build) WHERE coalesce(build.number = $number, build.current)
RETURN build.number AS number, build.startedAt.epochMillis AS started,
  graph.revision AS revision, build.revision AS builtAt, coalesce(build.patched, 0) AS patched,
  coalesce(build.live, false) AS live, build.current AS current,
  COUNT { ()-[:FOLLOWS]->() } > 0 AS hasFollows, coalesce(build.listedOnly, false) AS listedOnly,
  graph.buildProblem IS NOT NULL AS hasProblem,
  timestamp() - COLLECT {
    MATCH (user:User) USING INDEX SEEK user:User(pending) WHERE user.pending > 0
    RETURN user.pending ORDER BY user.pending LIMIT 1
  }[0] AS pending,
  coalesce(build.format, 0) AS format,
  build.heldOut AS heldOut, build.settings AS settings
