// A user's global trust in a cluster is set once, and then waits for the next build.
UNWIND range(0, size($users) - 1) AS row
MATCH (user:User {key: $users[row]}) USING INDEX SEEK user:User(key)
WITH user, row, [(user)-[:ACTIVE_IN {build: $build}]->(cluster) | cluster.id] AS joined
UNWIND [place IN range(0, size($clusters[row]) - 1) WHERE NOT $clusters[row][place] IN joined] AS place
MATCH (cluster:Cluster {build: $build, id: $clusters[row][place]})
CREATE (user)-[:ACTIVE_IN {build: $build, globalTrust: $values[row][place]}]->(cluster)
