// With AND, the planner would read every edge's build first, which takes most of the time.
UNWIND $users AS key
MATCH (user:User {key: key})-[edge:TRUSTS]->(target) USING INDEX SEEK user:User(key)
WHERE CASE WHEN $targets IS NULL OR target.key IN $targets THEN edge.build = $build END
RETURN collect(key) AS sources, collect(target.key) AS targets, collect(edge.cluster) AS clusters,
  collect(edge.trust) AS trust, collect(edge.affinity) AS affinity,
  collect(edge.firstPheromone) AS firstPheromone, collect(edge.pheromone) AS pheromone
