UNWIND $users AS key
MATCH (user:User {key: key})-[edge:TRUSTS]->(target) USING INDEX SEEK user:User(key)
WHERE ($targets IS NULL OR target.key IN $targets) AND edge.build = $build
RETURN collect(key) AS sources, collect(target.key) AS targets, collect(edge.cluster) AS clusters,
  collect(edge.trust) AS trust, collect(edge.affinity) AS affinity,
  collect(edge.firstPheromone) AS firstPheromone, collect(edge.pheromone) AS pheromone
