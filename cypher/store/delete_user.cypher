// Returns the number of their events, the time of the latest, their items and their acquaintances.
MATCH (user:User {key: $user}) USING INDEX SEEK user:User(key)
CALL (user) {
  MATCH (user)-[rated:RATED]->(item)
  RETURN sum(rated.count) AS events, max(rated.at.epochMillis) AS latest, collect(item.key) AS items
}
WITH user, events, latest, items,
  COLLECT { MATCH (user)-[:FOLLOWS]-(other) RETURN DISTINCT other.key } AS others
DETACH DELETE user
RETURN events, latest, items, others
