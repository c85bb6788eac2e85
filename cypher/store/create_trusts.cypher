// `learned` and `passed` are null as a whole where no edge has credit.
UNWIND range(0, size($sources) - 1) AS row
MATCH (source:User {key: $sources[row]}) USING INDEX SEEK source:User(key)
MATCH (target:User {key: $targets[row]}) USING INDEX SEEK target:User(key)
CREATE (source)-[:TRUSTS {
  build: $build, cluster: $clusters[row], trust: $trust[row], affinity: $affinity[row],
  pheromone: $first[row] * coalesce($learned[row], 1), firstPheromone: $first[row],
  learned: $learned[row], passed: $passed[row]
}]->(target)
