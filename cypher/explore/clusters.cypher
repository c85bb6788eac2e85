// Every cluster, with its label and size.
// $limit = 100: the most clusters
MATCH (build:Build {current: true})
MATCH (cluster:Cluster {build: build.number})
RETURN cluster.id AS cluster, cluster.label AS label,
  COUNT { (cluster)<-[:IN_CLUSTER]-() } AS items, COUNT { (cluster)<-[:ACTIVE_IN]-() } AS users,
  cluster AS graph
ORDER BY cluster LIMIT $limit
