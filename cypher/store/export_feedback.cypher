UNWIND $users AS key
MATCH (user:User {key: key})-[:GAVE]->(given) USING INDEX SEEK user:User(key)
RETURN key AS user, given.item AS item, given.liked AS liked, given.id AS id,
  given.at.epochMillis AS at, given.number AS number, coalesce(given.listId, '') AS listId,
  [[key, given.creditTo, given.creditAmounts]] + COLLECT {
    MATCH (given)-[credit:CREDITED]->(source)
    RETURN [source.key, credit.creditTo, credit.creditAmounts]
  } AS credit
ORDER BY user, number
