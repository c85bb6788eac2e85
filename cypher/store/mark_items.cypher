// Only their derived rows have changed.
UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
SET item.factRevision = coalesce(item.factRevision, item.revision)
SET item.revision = $revision
