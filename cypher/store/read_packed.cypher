// Each row has its key, and then its part of each table, which is null if it is empty.
UNWIND $keys AS key
MATCH (packed:Packed {key: key, build: $build, name: $name}) USING INDEX SEEK packed:Packed(key)
RETURN collect([key] + [table IN $tables | packed[table]]) AS rows
