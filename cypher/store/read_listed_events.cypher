UNWIND $keys AS key
MATCH (user:User {key: key})-[rated:RATED]->(item) USING INDEX SEEK user:User(key)
WHERE rated.eventLists IS NOT NULL
RETURN key AS user, item.key AS item, [event IN range(0, rated.count - 1) | {
  at: coalesce(rated.eventTimes[event], rated.at.epochMillis, NaN),
  kind: coalesce(rated.eventKinds[event], ''), order_id: coalesce(rated.eventOrders[event], ''),
  quantity: coalesce(rated.eventQuantities[event], NaN),
  price: coalesce(rated.eventPrices[event], NaN), list_id: rated.eventLists[event]
}] AS events
