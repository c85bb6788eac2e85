// Those of all items with no more than $most, and which items have more.
UNWIND $items AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
WITH key, item, coalesce(COUNT { (item)<-[:RATED]-() } > $most, false) AS isHub
UNWIND CASE WHEN isHub THEN [null] ELSE [(item)<-[:RATED]-(user) | user.key] END AS rater
RETURN collect(DISTINCT rater) AS keys, collect(CASE WHEN isHub THEN key END) AS hubs
