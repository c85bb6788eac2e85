// Of the users and guests' baskets with keys up to `$last`. Keys are hashes, so those are a sample.
CALL () {
  MATCH (user:User) USING INDEX SEEK user:User(key) WHERE user.key <= $last
  MATCH (user)-[rated:RATED]->()
  UNWIND range(0, rated.count - 1) AS event
  RETURN coalesce(rated.eventTimes[event], rated.at.epochMillis, NaN) AS at,
    rated.eventKinds[event] AS kind
  UNION ALL
  MATCH (basket:Basket) USING INDEX SEEK basket:Basket(key) WHERE basket.key <= $last
  MATCH (basket)-[line:HOLDS]->()
  RETURN coalesce(line.at.epochMillis, NaN) AS at, line.kind AS kind
}
WITH kind, floor(at / 86400000.0) AS day WHERE NOT isNaN(day)
RETURN toInteger(day) AS day, coalesce(kind, '') AS kind, count(*) AS events
