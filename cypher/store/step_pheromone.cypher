// One small step up for the edges to chosen neighbours, and one down for the user's others.
// Requests stop at a band round what feedback has left, and leave alone what lies beyond it.
MATCH (user:User {key: $user})-[edge:TRUSTS {build: $build}]->(target) USING INDEX SEEK user:User(key)
WITH user, edge, CASE
  WHEN target.key IN $chosen[toString(edge.cluster)] THEN 1 ELSE -1
END AS direction
WITH user, edge, direction, edge.pheromone * (1 + $step) ^ direction AS stepped,
  edge.firstPheromone * coalesce(edge.learned, 1) * $drift ^ direction AS bound
WHERE direction * (bound - edge.pheromone) > 0 AND stepped <> edge.pheromone
SET edge.pheromone = CASE WHEN direction * (bound - stepped) > 0 THEN stepped ELSE bound END
WITH DISTINCT user
SET user.factRevision = coalesce(user.factRevision, user.revision)
SET user.revision = $revision
