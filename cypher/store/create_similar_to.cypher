UNWIND range(0, size($sources) - 1) AS row
MATCH (source:Item {key: $sources[row]}) USING INDEX SEEK source:Item(key)
MATCH (target:Item {key: $targets[row]}) USING INDEX SEEK target:Item(key)
CREATE (source)-[:SIMILAR_TO {build: $build, score: $scores[row]}]->(target)
