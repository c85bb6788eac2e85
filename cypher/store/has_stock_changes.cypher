RETURN EXISTS {
  MATCH (item:Item) USING INDEX SEEK item:Item(revision) WHERE item.revision > $since
} OR EXISTS {
  MATCH (gone:Tombstone) USING INDEX SEEK gone:Tombstone(revision) WHERE gone.revision > $since
} AS found
