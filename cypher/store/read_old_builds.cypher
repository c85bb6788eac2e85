// `forgotten` is whether any of them may have been fitted on a user who is gone since.
MATCH (build:Build) WHERE build.number < $build
WITH count(build) AS builds, sum(build.trustEdges) AS edges, min(build.revision) AS since
RETURN builds, edges, EXISTS {
  MATCH (gone:Tombstone) WHERE gone.revision > since AND gone.of = 'user'
} AS forgotten
