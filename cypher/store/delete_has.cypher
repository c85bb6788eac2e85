UNWIND $keys AS key
MATCH (item:Item {key: key})-[has:HAS]->(:Concept) USING INDEX item:Item(key)
DELETE has
