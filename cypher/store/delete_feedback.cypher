// Of one user: all, or that on $item, with $id and at $at where those are given.
MATCH (user:User {key: $user})-[:GAVE]->(given) USING INDEX SEEK user:User(key)
WHERE coalesce(given.item = $item, true) AND coalesce(given.id = $id, true)
  AND coalesce(given.at.epochMillis = $at, true)
WITH given, given.item AS item, given.liked AS liked, given.id AS id, given.at.epochMillis AS at,
  coalesce(given.listId, '') AS listId,
  COLLECT {
    MATCH (given)-[credit:CREDITED]->(source)
    RETURN [source.key, credit.creditTo, credit.creditAmounts]
  } AS passed
DETACH DELETE given
RETURN item, liked, id, at, listId, passed
