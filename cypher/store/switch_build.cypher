// A build that a later one has overtaken stays as it is.
MATCH (new:Build {number: $build})
WHERE NOT EXISTS { MATCH (later:Build {current: true}) WHERE later.number > $build }
MATCH (graph:Graphrec), (build:Build)
SET build.current = (build = new), graph.buildProblem = null
RETURN count(*) > 0 AS switched
