// All users or a cluster's, with or without edges. Under 'pheromone', an edge weighs as in a path.
CALL () {
  MATCH (user:User) WHERE $cluster IS NULL RETURN user
  UNION ALL
  MATCH (:Cluster {build: $build, id: $cluster})<-[:ACTIVE_IN]-(user) RETURN user
}
OPTIONAL MATCH (source)-[edge:TRUSTS]->(user)
WHERE ($cluster IS NULL OR edge.cluster = $cluster) AND edge.build = $build
WITH gds.graph.project(
  $name, coalesce(source, user), CASE WHEN edge IS NOT NULL THEN user END,
  {relationshipProperties: {weight: coalesce(
    CASE $weight WHEN 'trust' THEN edge.trust
    ELSE edge.trust * edge.pheromone / edge.firstPheromone END, 0.0
  )}},
  {undirectedRelationshipTypes: $undirected}
) AS projected
RETURN projected.nodeCount AS nodes, projected.relationshipCount AS edges
