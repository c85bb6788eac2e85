UNWIND range(0, size($keys) - 1) AS row
MATCH (user:User {key: $keys[row]}) USING INDEX SEEK user:User(key)
OPTIONAL MATCH (user)-[active:ACTIVE_IN {build: $build}]->(cluster) WHERE cluster.id = $cluster
SET active += $values[row]
WITH user, row WHERE $cluster IS NULL
SET user += $values[row]
