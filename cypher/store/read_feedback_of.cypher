// $users and $items are lists of the same length: each user, and a list of items for them.
UNWIND range(0, size($users) - 1) AS row
OPTIONAL MATCH (user:User {key: $users[row]}) USING INDEX SEEK user:User(key)
RETURN user IS NOT NULL AS known, coalesce(user.feedbackGiven, 0) AS given, COLLECT {
  MATCH (user)-[:GAVE]->(given) WHERE given.item IN $items[row]
  RETURN [given.item, given.liked, given.id, given.at.epochMillis] ORDER BY given.number
} AS earlier, COLLECT {
  UNWIND $items[row] AS key
  MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key)
  RETURN [key, EXISTS { (user)-[:RATED]->(item) }]
} AS items, COLLECT {
  MATCH (gone:Tombstone {key: $users[row]}) USING INDEX SEEK gone:Tombstone(key) WHERE gone.of <> 'item'
  RETURN properties(gone)
} AS tombstones
