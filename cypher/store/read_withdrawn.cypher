MATCH (item:Item {available: false}) USING INDEX item:Item(available)
RETURN collect(item.key) AS keys
