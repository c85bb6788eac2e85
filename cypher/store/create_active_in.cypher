MATCH (cluster:Cluster {build: $build})
UNWIND range(0, size($members[cluster.id]) - 1) AS row
MATCH (user:User {key: $members[cluster.id][row]}) USING INDEX SEEK user:User(key)
CREATE (user)-[:ACTIVE_IN {build: $build, globalTrust: $values[cluster.id][row]}]->(cluster)
