// $users and $items are lists of the same length: each user, and a list of items for them.
RETURN COLLECT {
  UNWIND range(0, size($users) - 1) AS row
  OPTIONAL MATCH (user:User {key: $users[row]}) USING INDEX SEEK user:User(key)
  RETURN [$users[row], user.revision, coalesce(user.feedbackGiven, 0), COLLECT {
    MATCH (user)-[:GAVE]->(given) WHERE given.item IN $items[row]
    RETURN [given.item, given.liked, given.id, given.at.epochMillis, coalesce(given.listId, '')]
    ORDER BY given.number
  }]
} AS states, COLLECT {
  UNWIND $users AS key
  MATCH (gone:Tombstone {key: key}) USING INDEX SEEK gone:Tombstone(key) WHERE gone.of <> 'item'
  RETURN properties(gone)
} AS tombstones, COLLECT {
  UNWIND $everyItem AS key
  MATCH (item:Item {key: key}) USING INDEX SEEK item:Item(key) RETURN key
} AS storedItems, COLLECT {
  UNWIND $baskets AS key
  MATCH (basket:Basket {key: key}) USING INDEX SEEK basket:Basket(key) RETURN key
} AS storedBaskets, COLLECT {
  MATCH (build:Build {current: true})
  RETURN [build.number, build.startedAt.epochMillis, coalesce(build.patched, 0)]
}[0] AS build
