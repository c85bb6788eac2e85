// One record's bytes, in parts that are numbered from 0. A hashed key is never so small.
MATCH (packed:Packed) USING INDEX SEEK packed:Packed(key)
WHERE 0 <= packed.key < 100000 AND packed.build = $build AND packed.name = $name
RETURN packed.bytes AS bytes ORDER BY packed.key
