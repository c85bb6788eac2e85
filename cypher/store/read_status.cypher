MATCH (graph:Graphrec)
OPTIONAL MATCH (build:Build {current: true})
RETURN COUNT { (:User) } AS users, COUNT { (:Item) } AS items,
  COUNT { (:User)-[:RATED]->() } AS interactions, COUNT { (:Feedback) } AS feedback,
  COUNT { (:Concept) } AS concepts, coalesce(build.clusters, 0) AS clusters,
  coalesce(build.trustEdges, 0) AS trust_edges, build.number AS build, build.method AS method,
  CASE WHEN build IS NOT NULL THEN toString(datetime({datetime: build.startedAt, timezone: 'Z'})) END
    AS built_at,
  CASE WHEN build.listedOnly THEN COUNT { (:Item {inCatalogue: false}) } ELSE 0 END
    AS unlisted_items,
  COUNT { MATCH (user:User) USING INDEX SEEK user:User(pending) WHERE user.pending > 0 }
    AS pending_users,
  build.heldOut AS held_out, graph.buildProblem AS build_problem,
  coalesce(build.live, false) AS live, graph.revision AS revision, build.revision AS since
