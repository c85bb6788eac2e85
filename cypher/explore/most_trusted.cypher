// A cluster's most trusted users, by the sum of the trust that edges there give them.
// $cluster: a cluster's number, as `clusters` lists them
// $limit = 10: the most users
MATCH (build:Build {current: true})
MATCH (cluster:Cluster {build: build.number, id: toInteger($cluster)})
WITH cluster, build.number AS number, cluster.id AS id
MATCH (cluster)<-[active:ACTIVE_IN]-(user)
CALL (user, number, id) {
  MATCH (user)<-[edge:TRUSTS]-() WHERE edge.cluster = id AND edge.build = number
  RETURN count(*) AS trusted_by, sum(edge.trust) AS total_trust
}
WITH * WHERE trusted_by > 0
WITH user.id AS user, trusted_by, total_trust, active.globalTrust AS global_trust,
  [cluster, active, user] AS graph
ORDER BY total_trust DESC, user LIMIT $limit
RETURN user, trusted_by, total_trust, global_trust, graph
