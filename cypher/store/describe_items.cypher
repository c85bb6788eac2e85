UNWIND range(0, size($keys) - 1) AS row
MATCH (item:Item {key: $keys[row]}) USING INDEX item:Item(key)
SET item += $attributes[row], item.revision = $revision
WITH item
MATCH (item)-[old:HAS]->(:Concept)
DELETE old
