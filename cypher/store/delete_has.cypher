UNWIND $keys AS key
MATCH (item:Item {key: key})-[has:HAS]->(:Concept) USING INDEX SEEK item:Item(key)
DELETE has
