// A column that no row has is null as a whole.
UNWIND range(0, size($users) - 1) AS row
MATCH (user:User {key: $users[row]}) USING INDEX SEEK user:User(key)
MATCH (item:Item {key: $items[row]}) USING INDEX SEEK item:Item(key)
CREATE (user)-[:RATED {
  count: $counts[row], rating: $ratings[row],
  at: CASE WHEN $at[row] IS NOT NULL THEN datetime({epochMillis: toInteger($at[row])}) END,
  eventTimes: $eventTimes[row], eventRatings: $eventRatings[row], eventKinds: $eventKinds[row],
  eventIds: $eventIds[row], eventReviews: $eventReviews[row]
}]->(item)
