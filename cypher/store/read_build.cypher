MATCH (graph:Graphrec)
MATCH (build:Build) WHERE coalesce(build.number = $number, build.current)
RETURN build.number AS number, build.startedAt.epochMillis AS started,
  graph.revision AS revision, build.revision AS builtAt, coalesce(build.placed, 0) AS placed,
  coalesce(build.live, false) AS live, build.current AS current,
  COUNT { ()-[:FOLLOWS]->() } > 0 AS hasFollows, build.settings AS settings
