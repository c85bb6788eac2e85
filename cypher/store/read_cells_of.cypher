UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
RETURN key, [name IN $names | item[name]] AS cells
