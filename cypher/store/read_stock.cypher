// The items that have come or changed since a revision, and those that may not be offered.
RETURN COLLECT {
  MATCH (item:Item) USING INDEX SEEK item:Item(revision) WHERE item.revision > $since RETURN item.key
} AS later, COLLECT {
  MATCH (item:Item {available: false}) USING INDEX SEEK item:Item(available) RETURN item.key
} + COLLECT {
  MATCH (gone:Tombstone) USING INDEX SEEK gone:Tombstone(revision)
  WHERE gone.revision > $builtAt AND gone.of = 'item' AND NOT EXISTS {
    MATCH (item:Item {key: gone.key}) USING INDEX SEEK item:Item(key)
  }
  RETURN gone.key
} AS withdrawn
