RETURN COLLECT {
  MATCH (user:User) USING INDEX SEEK user:User(revision)
  WHERE user.revision > $since AND ($pheromone OR coalesce(user.factRevision > $since, true))
    AND user.revision <> coalesce($known[toString(user.key)], 0)
  RETURN user.key
} AS users, COLLECT {
  MATCH (item:Item) USING INDEX SEEK item:Item(revision)
  WHERE item.revision > $since AND ($links OR coalesce(item.factRevision > $since, true))
  RETURN item.key
} AS items, COLLECT {
  MATCH (gone:Tombstone) USING INDEX SEEK gone:Tombstone(revision)
  WHERE gone.revision > $since AND gone.of = 'user'
  RETURN gone.key
} AS forgotten
