// What a cluster is: its size, its items' commonest concepts, and its best-sellers.
// $cluster: a cluster's number, as `clusters` lists them
// $limit = 8: the most concepts, and the most items
MATCH (build:Build {current: true})
MATCH (cluster:Cluster {build: build.number, id: toInteger($cluster)})
WITH cluster, COLLECT {
  MATCH (cluster)<-[member:IN_CLUSTER]-(item)
  RETURN member ORDER BY COUNT { (item)<-[:RATED]-() } DESC, item.id
} AS members
CALL (cluster, members) {
  RETURN 'items' AS kind, cluster.label AS name, size(members) AS count, [cluster] AS graph
  UNION ALL
  RETURN 'users' AS kind, cluster.label AS name, COUNT { (cluster)<-[:ACTIVE_IN]-() } AS count,
    [cluster] AS graph
  UNION ALL
  // A concept is drawn on the best-seller among the items that have it.
  UNWIND range(0, size(members) - 1) AS place
  WITH place, startNode(members[place]) AS item
  MATCH (item)-[:HAS]->(concept)
  WITH concept, count(*) AS count, min(place) AS place ORDER BY count DESC, concept.name LIMIT $limit
  WITH concept, count, members[place] AS member, startNode(members[place]) AS item
  MATCH (item)-[has:HAS]->(concept)
  RETURN concept.facet AS kind, concept.name AS name, count, [member, item, has, concept] AS graph
  UNION ALL
  UNWIND members[..$limit] AS member
  WITH member, startNode(member) AS item
  RETURN 'best-seller' AS kind, coalesce(item.title, item.id) AS name,
    COUNT { (item)<-[:RATED]-() } AS count, [member, item] AS graph
}
RETURN kind, name, count, graph
