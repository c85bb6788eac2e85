UNWIND range(0, size($keys) - 1) AS row
MERGE (item:Item {key: $keys[row]})
ON CREATE SET item.id = $ids[row], item.available = true, item.inCatalogue = false,
  item.revision = $revision
