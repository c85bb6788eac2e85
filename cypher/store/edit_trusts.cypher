// $changed and $added are maps of columns. $rows maps the ids of some edges of $users to their row
// in $changed, or to -1 for deletion. An edge keeps the drift that requests have given it.
CALL () {
  UNWIND $users AS key
  MATCH (user:User {key: key})-[edge:TRUSTS]->() USING INDEX SEEK user:User(key)
  WITH edge, $rows[elementId(edge)] AS row WHERE row IS NOT NULL
  WITH edge, row, edge.pheromone / coalesce(edge.learned, 1) / edge.firstPheromone AS drift
  FOREACH (_ IN CASE WHEN row < 0 THEN [] ELSE [1] END | SET edge += {
    cluster: $changed.clusters[row], trust: $changed.trust[row], affinity: $changed.affinity[row],
    learned: nullIf($changed.learned[row], 1.0), passed: nullIf($changed.passed[row], 0.0),
    pheromone: edge.firstPheromone * $changed.learned[row] * round(drift, 12)
  })
  WITH edge WHERE row < 0
  DELETE edge
}
CALL () {
  UNWIND range(0, size($added.sources) - 1) AS row
  MATCH (source:User {key: $added.sources[row]}) USING INDEX SEEK source:User(key)
  MATCH (target:User {key: $added.targets[row]}) USING INDEX SEEK target:User(key)
  WITH row, source, target, coalesce(COLLECT {
    MATCH (target)-[active:ACTIVE_IN {build: $build}]->(cluster)
    WHERE active.globalTrust > 0 AND cluster.id = $added.clusters[row]
    RETURN active.globalTrust LIMIT 1
  }[0], $added.trust[row]) AS first
  CREATE (source)-[:TRUSTS {
    build: $build, cluster: $added.clusters[row], trust: $added.trust[row],
    affinity: $added.affinity[row], firstPheromone: first, pheromone: first * $added.learned[row],
    learned: nullIf($added.learned[row], 1.0), passed: nullIf($added.passed[row], 0.0)
  }]->(target)
}
MATCH (build:Build {number: $build}) USING INDEX SEEK build:Build(number)
WHERE $more <> 0
SET build.trustEdges = build.trustEdges + $more
