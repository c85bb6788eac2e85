MATCH (item:Item) WHERE item.title IS NOT NULL OR EXISTS { (item)-[:HAS]->() }
WITH item LIMIT $enough
RETURN count(*) AS described
