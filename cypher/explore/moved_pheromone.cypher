// The edges whose pheromone trails, feedback and requests have moved most, up or down.
// It looks at the users with feedback or a change since the build, or with none, at 5,000 users.
// $limit = 25: the most edges
MATCH (build:Build {current: true})
WITH build, COLLECT {
  MATCH (user:User) WHERE user.revision > build.revision RETURN user
  UNION
  MATCH (:Feedback)-[:GAVE|CREDITED]-(user) RETURN user
} AS changed
UNWIND CASE changed WHEN [] THEN COLLECT { MATCH (user:User) RETURN user LIMIT 5000 } ELSE changed END
  AS user
MATCH (user)-[edge:TRUSTS]->(other)
WHERE edge.pheromone <> edge.firstPheromone AND edge.build = build.number
WITH build, user, other, edge, edge.pheromone / edge.firstPheromone AS moved
ORDER BY abs(log(moved)) DESC LIMIT $limit
MATCH (cluster:Cluster {build: build.number, id: edge.cluster})
WITH user.id AS source, other.id AS target, cluster.id AS cluster, cluster.label AS label,
  edge.trust AS trust, edge.pheromone AS pheromone, moved, [user, edge, other] AS graph
ORDER BY abs(log(moved)) DESC, source, target
RETURN source, target, cluster, label, trust, pheromone, moved, graph
