UNWIND range(0, size($keys) - 1) AS row
OPTIONAL MATCH (packed:Packed {key: $keys[row], build: $build, name: $name})
USING INDEX SEEK packed:Packed(key)
SET packed += $rows[row]
WITH row WHERE packed IS NULL
CREATE (added:Packed {build: $build, name: $name, key: $keys[row]})
SET added += $rows[row]
