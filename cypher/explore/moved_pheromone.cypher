// The edges whose pheromone trails, feedback and requests have moved most, up or down.
// $limit = 25: the most edges
MATCH (build:Build {current: true})
CALL (build) {
  MATCH (user:User) WHERE user.revision > build.revision RETURN user
  UNION
  MATCH (:Feedback)-[:GAVE|CREDITED]-(user) RETURN user
}
MATCH graph = (user)-[edge:TRUSTS]->(other)
WHERE edge.pheromone <> edge.firstPheromone AND edge.build = build.number
WITH build, graph, user, other, edge, edge.pheromone / edge.firstPheromone AS moved
ORDER BY abs(log(moved)) DESC LIMIT $limit
MATCH (cluster:Cluster {build: build.number, id: edge.cluster})
RETURN user.id AS source, other.id AS target, cluster.id AS cluster, cluster.label AS label,
  edge.trust AS trust, edge.pheromone AS pheromone, moved, graph
ORDER BY abs(log(moved)) DESC, source, target
