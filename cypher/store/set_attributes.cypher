UNWIND range(0, size($keys) - 1) AS row
MATCH (item:Item {key: $keys[row]}) USING INDEX SEEK item:Item(key)
SET item += $attributes[row]
