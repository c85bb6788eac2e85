// The items that have come or changed since a revision, and those that are not available.
RETURN COLLECT {
  MATCH (item:Item) USING INDEX item:Item(revision) WHERE item.revision > $since RETURN item.key
} AS later, COLLECT {
  MATCH (item:Item {available: false}) USING INDEX item:Item(available) RETURN item.key
} AS withdrawn
