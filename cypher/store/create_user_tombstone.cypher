// One tombstone stands for all that the user ever did: up to $until, and at some later times.
OPTIONAL MATCH (old:Tombstone {key: $user}) USING INDEX SEEK old:Tombstone(key) WHERE old.of <> 'item'
WITH collect(old) AS olds, collect(coalesce(old.later, [old.at])) + [$later] AS lists
WITH olds, [time IN reduce(times = [], list IN lists | times + list) WHERE time > $until] AS later
FOREACH (old IN olds | DELETE old)
CREATE (:Tombstone {
  of: 'user', key: $user, revision: $revision, until: $until,
  later: CASE WHEN size(later) > 0 THEN [time IN later | toInteger(time)] END
})
