UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
RETURN item.id AS item_id, item.available AS available, item.inCatalogue AS in_catalogue,
  item.withdrawnByHand AS withdrawn_by_hand, item.withheldAs AS withheld_as,
  item.listedAt.epochMillis AS listed_at
