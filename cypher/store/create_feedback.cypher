UNWIND $events AS event
MATCH (user:User {key: event.user}) USING INDEX SEEK user:User(key)
MATCH (item:Item {key: event.item}) USING INDEX SEEK item:Item(key)
SET user.feedbackGiven = event.given, user.revision = $revision, user.factRevision = null
CREATE (user)-[:GAVE]->(given:Feedback {
  id: event.id, liked: event.liked, at: datetime({epochMillis: event.at}), number: event.number,
  item: event.item, creditTo: event.to, creditAmounts: event.amounts
})-[:ABOUT]->(item)
WITH given, event
UNWIND event.passed AS passed
MATCH (source:User {key: passed.source}) USING INDEX SEEK source:User(key)
CREATE (given)-[:CREDITED {creditTo: passed.to, creditAmounts: passed.amounts}]->(source)
