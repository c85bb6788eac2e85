// By hand. Restoring lifts a withdrawal by hand if there is one, and otherwise the catalogue's.
UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
WHERE CASE WHEN $available THEN NOT item.available ELSE item.withdrawnByHand IS NULL END
WITH item, item.available AS before,
  CASE WHEN item.withdrawnByHand OR NOT $available THEN item.withheldAs END AS reasons
SET item.withheldAs = reasons, item.withdrawnByHand = CASE WHEN NOT $available THEN true END,
  item.available = $available AND reasons IS NULL,
  item.revision = $revision, item.factRevision = null
RETURN count(CASE WHEN before <> $available THEN item END) AS changed
