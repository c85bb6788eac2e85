UNWIND $items AS key
MATCH (item:Item {key: key})<-[:RATED]-(user) USING INDEX SEEK item:Item(key)
WITH DISTINCT user
RETURN collect(user.key) AS keys
