MATCH (item:Item) WHERE item.title IS NOT NULL
RETURN collect(item.key) AS keys
