UNWIND range(0, size($keys) - 1) AS row
MERGE (basket:Basket {key: $keys[row]})
ON CREATE SET basket.id = $ids[row]
SET basket.revision = $revision
