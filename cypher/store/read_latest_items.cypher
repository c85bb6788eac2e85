// A user's items and dislikes, newest first.
MATCH (user:User {key: $user}) USING INDEX SEEK user:User(key)
CALL (user) {
  MATCH (user)-[rated:RATED]->(item)
  RETURN item, rated.count AS events, rated.rating AS rating, rated.at AS at,
    coalesce(rated.eventKinds, ['']) AS kinds
  UNION ALL
  MATCH (user)-[:GAVE]->(given {liked: false})-[:ABOUT]->(item)
  RETURN item, 1 AS events, null AS rating, given.at AS at, ['dislike'] AS kinds
}
RETURN item.key AS item, events, rating, at.epochMillis AS at, kinds
ORDER BY at IS NULL, at DESC, item LIMIT $limit
