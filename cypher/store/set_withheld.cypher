// Give items one of the catalogue's reasons to withhold them, or take it away.
UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
WITH item, coalesce(item.withheldAs, []) AS before WHERE ($reason IN before) <> $holds
WITH item, CASE WHEN $holds THEN [$reason] ELSE [] END
  + [other IN before WHERE other <> $reason] AS reasons
SET item.withheldAs = CASE WHEN reasons <> [] THEN reasons END,
  item.available = isEmpty(reasons) AND item.withdrawnByHand IS NULL,
  item.revision = $revision, item.factRevision = null
