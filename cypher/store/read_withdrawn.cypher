MATCH (item:Item {available: false}) USING INDEX SEEK item:Item(available)
RETURN collect(item.key) AS keys
