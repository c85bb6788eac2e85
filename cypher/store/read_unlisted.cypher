MATCH (item:Item {inCatalogue: false}) USING INDEX SEEK item:Item(inCatalogue)
RETURN collect(item.key) AS keys
