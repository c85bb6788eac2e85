MATCH (graph:Graphrec)
SET graph.builds = graph.builds + 1
CREATE (build:Build {number: graph.builds, current: false, startedAt: datetime()})
SET build += $properties
RETURN build.number AS number
