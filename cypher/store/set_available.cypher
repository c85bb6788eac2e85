// The catalogue's own column is set too, so that a file without that column changes nothing.
UNWIND $keys AS key
MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key) WHERE item.available <> $available
SET item.available = $available, item.Column_available = toString($available),
  item.revision = $revision, item.factRevision = null
RETURN count(*) AS changed
