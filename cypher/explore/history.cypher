// A user's interactions and dislikes, newest first.
// $user: a user's id
// $limit = 50: the most rows
MATCH (user:User {id: $user}) USING INDEX SEEK user:User(id)
CALL (user) {
  MATCH path = (user)-[rated:RATED]->(item)
  RETURN item, rated.count AS events, rated.rating AS rating, rated.at AS at, false AS disliked, path
  UNION ALL
  MATCH path = (user)-[:GAVE]->(given {liked: false})-[:ABOUT]->(item)
  RETURN item, 1 AS events, null AS rating, given.at AS at, true AS disliked, path
}
WITH item.id AS item, item.title AS title, events, rating, at, disliked,
  nodes(path) + relationships(path) AS graph
ORDER BY at IS NULL, at DESC, item LIMIT $limit
RETURN item, title, events, rating, at, disliked, graph
