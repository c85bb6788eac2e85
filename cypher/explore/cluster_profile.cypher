// What a cluster is: its size, its items' commonest concepts, and its best-sellers.
// $cluster: a cluster's number, as `clusters` lists them
// $limit = 8: the most concepts, and the most items
MATCH (build:Build {current: true})
MATCH (cluster:Cluster {build: build.number, id: toInteger($cluster)})
CALL (cluster) {
  RETURN 'items' AS kind, cluster.label AS name, COUNT { (cluster)<-[:IN_CLUSTER]-() } AS count,
    cluster AS graph
  UNION ALL
  RETURN 'users' AS kind, cluster.label AS name, COUNT { (cluster)<-[:ACTIVE_IN]-() } AS count,
    cluster AS graph
  UNION ALL
  MATCH (cluster)<-[:IN_CLUSTER]-()-[:HAS]->(concept)
  WITH concept, count(*) AS count ORDER BY count DESC, concept.name LIMIT $limit
  RETURN concept.facet AS kind, concept.name AS name, count, concept AS graph
  UNION ALL
  MATCH (cluster)<-[:IN_CLUSTER]-(item)
  WITH item, COUNT { (item)<-[:RATED]-() } AS count ORDER BY count DESC, item.id LIMIT $limit
  RETURN 'best-seller' AS kind, coalesce(item.title, item.id) AS name, count, item AS graph
}
RETURN kind, name, count, graph
