// One tombstone stands for all that the user ever did.
OPTIONAL MATCH (old:Tombstone {key: $user}) USING INDEX SEEK old:Tombstone(key) WHERE old.of <> 'item'
WITH collect(old) AS olds, collect(coalesce(old.until, old.at)) + $until AS times
FOREACH (old IN olds | DELETE old)
CREATE (:Tombstone {
  of: 'user', key: $user, revision: $revision,
  until: reduce(latest = 0, time IN times | CASE WHEN time > latest THEN time ELSE latest END)
})
