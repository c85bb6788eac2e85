UNWIND range(0, size($keys) - 1) AS row
OPTIONAL MATCH (packed:Packed {key: $keys[row], build: $build, name: $name})
USING INDEX SEEK packed:Packed(key)
SET packed.bytes = $bytes[row]
WITH row WHERE packed IS NULL
CREATE (:Packed {build: $build, name: $name, key: $keys[row], bytes: $bytes[row]})
