// A column that no row has is null as a whole.
CALL () {
  UNWIND $namers AS key
  MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
  SET user.namesLists = true
}
WITH COLLECT {
  UNWIND $users.keys AS key
  OPTIONAL MATCH (user:User {key: key}) USING INDEX SEEK user:User(key) RETURN user
} AS users, COLLECT {
  UNWIND $items.keys AS key
  OPTIONAL MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key) RETURN item
} AS items
UNWIND range(0, size($counts) - 1) AS row
WITH row, users[$users.places[row]] AS user, items[$items.places[row]] AS item
WHERE user IS NOT NULL AND item IS NOT NULL
CREATE (user)-[:RATED {
  count: $counts[row], rating: $ratings[row],
  at: CASE WHEN $at[row] IS NOT NULL THEN datetime({epochMillis: toInteger($at[row])}) END,
  eventTimes: $eventTimes[row], eventRatings: $eventRatings[row], eventKinds: $eventKinds[row],
  eventIds: $eventIds[row], eventReviews: $eventReviews[row], eventOrders: $eventOrders[row],
  eventQuantities: $eventQuantities[row], eventPrices: $eventPrices[row],
  eventLists: $eventLists[row]
}]->(item)
