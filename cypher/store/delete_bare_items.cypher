// Those of $keys that only interactions told of, and now none does.
UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
WHERE NOT EXISTS { (item)-[:RATED|HOLDS|ABOUT|HAS]-() }
  AND NOT coalesce(item.inCatalogue, false)
  AND all(name IN keys(item)
    WHERE name IN ['id', 'key', 'available', 'inCatalogue', 'revision', 'factRevision'])
DETACH DELETE item
CREATE (:Tombstone {of: 'item', key: key, revision: $revision})
