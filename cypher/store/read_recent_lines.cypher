// As read_recent_events, for the guests' baskets that have changed after the revision `$changed`,
// and those with the keys `$claimed`.
CALL () {
  MATCH (basket:Basket) USING INDEX SEEK basket:Basket(revision) WHERE basket.revision > $changed
  RETURN basket
  UNION
  UNWIND $claimed AS key
  MATCH (basket:Basket {key: key}) USING INDEX SEEK basket:Basket(key) RETURN basket
}
MATCH (basket)-[line:HOLDS]->(item)
WHERE coalesce(line.at.epochMillis > $since, basket.revision > $after)
RETURN collect(basket.key) AS holders, collect(item.key) AS items,
  collect(coalesce(line.at.epochMillis, NaN)) AS at, collect(coalesce(line.kind, '')) AS kinds
