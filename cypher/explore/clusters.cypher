// Every cluster, with its label and size.
// Each is drawn with its three best-sellers.
// $limit = 100: the most clusters
MATCH (build:Build {current: true})
MATCH (cluster:Cluster {build: build.number})
WITH cluster ORDER BY cluster.id LIMIT $limit
WITH cluster.id AS cluster, cluster.label AS label,
  COUNT { (cluster)<-[:IN_CLUSTER]-() } AS items, COUNT { (cluster)<-[:ACTIVE_IN]-() } AS users,
  [cluster] + COLLECT {
    MATCH (cluster)<-[member:IN_CLUSTER]-(item)
    WITH member, item ORDER BY COUNT { (item)<-[:RATED]-() } DESC, item.id LIMIT 3
    UNWIND [member, item] AS part
    RETURN part
  } AS graph
RETURN cluster, label, items, users, graph
