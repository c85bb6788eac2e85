UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX item:Item(key)
RETURN key, item.id AS id, item.title AS title
