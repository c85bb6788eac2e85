MATCH (item:Item {key: $item})<-[:RATED]-(user) USING INDEX SEEK item:Item(key)
WITH user.key AS key ORDER BY key LIMIT $count
RETURN collect(key) AS keys
