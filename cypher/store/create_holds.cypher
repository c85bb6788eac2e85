// A column of numbers that no line has is null as a whole.
UNWIND range(0, size($user) - 1) AS row
MATCH (basket:Basket {key: $user[row]}) USING INDEX SEEK basket:Basket(key)
MATCH (item:Item {key: $item[row]}) USING INDEX SEEK item:Item(key)
CREATE (basket)-[:HOLDS {
  at: CASE WHEN $at[row] IS NOT NULL THEN datetime({epochMillis: toInteger($at[row])}) END,
  kind: nullIf($kind[row], ''), orderId: nullIf($order_id[row], ''),
  quantity: $quantity[row], price: $price[row], rating: $rating[row],
  eventId: nullIf($event_id[row], ''), review: nullIf($review[row], ''),
  listId: nullIf($list_id[row], '')
}]->(item)
WITH basket, row WHERE $list_id[row] <> ''
SET basket.namesLists = true
