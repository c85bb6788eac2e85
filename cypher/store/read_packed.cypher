UNWIND $keys AS key
MATCH (packed:Packed {key: key, build: $build, name: $name}) USING INDEX SEEK packed:Packed(key)
RETURN collect(key) AS keys, collect(packed.bytes) AS bytes
