UNWIND $users AS key
MATCH (user:User {key: key})-[edge:TRUSTS {build: $build}]->(target) USING INDEX user:User(key)
RETURN collect(key) AS sources, collect(target.key) AS targets, collect(edge.cluster) AS clusters,
  collect(edge.trust) AS trust, collect(edge.affinity) AS affinity,
  collect(edge.firstPheromone) AS firstPheromone, collect(edge.pheromone) AS pheromone
