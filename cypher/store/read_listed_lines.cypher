// The columns are those of read_listed_events, with the basket as the user.
UNWIND $keys AS key
MATCH (basket:Basket {key: key})-[line:HOLDS]->(item) USING INDEX SEEK basket:Basket(key)
RETURN key AS user, item.key AS item, collect({
  at: coalesce(line.at.epochMillis, NaN), kind: coalesce(line.kind, ''),
  order_id: coalesce(line.orderId, ''), quantity: coalesce(line.quantity, NaN),
  price: coalesce(line.price, NaN), list_id: coalesce(line.listId, '')
}) AS events
