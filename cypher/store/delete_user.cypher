// Returns the number of their events, their times from $now on, their items and acquaintances.
MATCH (user:User {key: $user}) USING INDEX SEEK user:User(key)
CALL (user) {
  MATCH (user)-[rated:RATED]->(item)
  RETURN sum(rated.count) AS events, collect(item.key) AS items,
    collect([time IN coalesce(rated.eventTimes, [rated.at.epochMillis]) WHERE time >= $now]) AS later
}
WITH user, events, later, items,
  COLLECT { MATCH (user)-[:FOLLOWS]-(other) RETURN DISTINCT other.key } AS others
DETACH DELETE user
RETURN events, later, items, others
