MATCH (graph:Graphrec)
MATCH (build:Build {current: true})
RETURN build.number AS number, build.startedAt.epochMillis AS started,
  graph.revision AS revision, build.revision AS builtAt, build.settings AS settings
