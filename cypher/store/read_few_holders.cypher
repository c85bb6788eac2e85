// Those of $items that have fewer than $enough holders, whose events are not all $ignored.
UNWIND $items AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
WITH key, COLLECT {
  MATCH (item)<-[rated:RATED]-(user)
  WHERE rated.eventKinds IS NULL OR any(kind IN rated.eventKinds WHERE NOT kind IN $ignored)
  RETURN user.key LIMIT $enough
} AS users, COLLECT {
  MATCH (item)<-[:HOLDS]-(basket) RETURN DISTINCT basket.key LIMIT $enough
} AS baskets
WHERE size(users) < $enough
RETURN key, users, size(baskets) AS baskets
