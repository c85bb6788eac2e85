// `learned` and `passed` are null as a whole where no edge has credit.
// `$users` has each edge's source and then its target. One who was forgotten meanwhile is null.
WITH COLLECT {
  UNWIND $users.keys AS key
  OPTIONAL MATCH (user:User {key: key}) USING INDEX SEEK user:User(key) RETURN user
} AS users
UNWIND range(0, size($clusters) - 1) AS row
WITH row, users[$users.places[2 * row]] AS source, users[$users.places[2 * row + 1]] AS target
WHERE source IS NOT NULL AND target IS NOT NULL
CREATE (source)-[:TRUSTS {
  build: $build, cluster: $clusters[row], trust: $trust[row], affinity: $affinity[row],
  pheromone: $first[row] * coalesce($learned[row], 1), firstPheromone: $first[row],
  learned: $learned[row], passed: $passed[row]
}]->(target)
