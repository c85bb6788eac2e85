UNWIND $keys AS key
MATCH (basket:Basket {key: key}) USING INDEX SEEK basket:Basket(key)
RETURN collect(key) AS keys
