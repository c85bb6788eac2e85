MATCH (item:Item) WHERE item.inCatalogue IS NULL
WITH item LIMIT $limit
SET item.inCatalogue = false
RETURN count(*) AS changed
