UNWIND range(0, size($sources) - 1) AS row
MATCH (source:User {key: $sources[row]}) USING INDEX SEEK source:User(key)
MATCH (target:User {key: $targets[row]}) USING INDEX SEEK target:User(key)
MERGE (source)-[follows:FOLLOWS]->(target)
WITH source, follows, row WHERE follows.weight IS NULL OR follows.weight <> $weights[row]
SET follows.weight = $weights[row]
RETURN collect(source.key) AS changed
