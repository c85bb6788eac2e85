UNWIND range(0, size($keys) - 1) AS row
CREATE (packed:Packed {build: $build, name: $name, key: $keys[row]})
SET packed += $rows[row]
