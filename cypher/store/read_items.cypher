MATCH (item:Item)
RETURN collect(item.key) AS keys, collect(item.id) AS ids
