UNWIND range(0, size($baskets) - 1) AS row
MATCH (basket:Basket {key: $baskets[row]})-[line:HOLDS]->(item) USING INDEX SEEK basket:Basket(key)
WHERE item.key = $items[row]
DELETE line
