// With $pending, its credit is yet to be given.
UNWIND $events AS event
MATCH (user:User {key: event.user}) USING INDEX SEEK user:User(key)
MATCH (item:Item {key: event.item}) USING INDEX SEEK item:Item(key)
SET user.feedbackGiven = event.given
CREATE (user)-[:GAVE]->(:Feedback {
  id: event.id, liked: event.liked, at: datetime({epochMillis: event.at}), number: event.number,
  item: event.item, creditTo: [], creditAmounts: [], pending: CASE WHEN $pending THEN true END,
  listId: nullIf(event.list_id, '')
})-[:ABOUT]->(item)
