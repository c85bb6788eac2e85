UNWIND $keys AS key
MATCH (basket:Basket {key: key}) USING INDEX SEEK basket:Basket(key)
WHERE NOT EXISTS { (basket)-[:HOLDS]->() }
DELETE basket
