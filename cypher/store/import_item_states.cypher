UNWIND $rows AS row
MATCH (item:Item {key: row.key}) USING INDEX SEEK item:Item(key)
SET item.available = row.available, item.inCatalogue = row.in_catalogue,
  item.withdrawnByHand = row.withdrawn_by_hand, item.withheldAs = row.withheld_as,
  item.listedAt = CASE WHEN row.listed_at IS NOT NULL THEN datetime({epochMillis: row.listed_at}) END
