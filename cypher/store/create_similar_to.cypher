UNWIND range(0, size($sources) - 1) AS row
MATCH (source:Item {key: $sources[row]})
MATCH (target:Item {key: $targets[row]})
CREATE (source)-[:SIMILAR_TO {build: $build, score: $scores[row]}]->(target)
