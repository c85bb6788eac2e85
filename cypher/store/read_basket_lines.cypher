// The columns are those of read_events, with the basket as the user.
UNWIND $baskets AS key
MATCH (basket:Basket {key: key})-[line:HOLDS]->(item) USING INDEX SEEK basket:Basket(key)
RETURN collect(key) AS user, collect(item.key) AS item,
  collect(coalesce(line.rating, NaN)) AS rating,
  collect(coalesce(line.at.epochMillis, NaN)) AS at,
  collect(coalesce(line.kind, '')) AS kind,
  collect(coalesce(line.eventId, '')) AS event_id,
  collect(coalesce(line.review, '')) AS review,
  collect(coalesce(line.orderId, '')) AS order_id,
  collect(coalesce(line.quantity, NaN)) AS quantity,
  collect(coalesce(line.price, NaN)) AS price,
  collect(coalesce(line.listId, '')) AS list_id
