// Every item's value of one property.
MATCH (item:Item) WITH item.key AS key, item[$name] AS cell WHERE cell IS NOT NULL
RETURN collect(key) AS keys, collect(cell) AS cells
