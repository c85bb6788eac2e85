MATCH (cluster:Cluster {build: $build})
UNWIND $members[cluster.id] AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
CREATE (item)-[:IN_CLUSTER {build: $build}]->(cluster)
