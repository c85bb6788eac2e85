UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
RETURN collect(key) AS keys, collect([item.id, item.title]) AS names
