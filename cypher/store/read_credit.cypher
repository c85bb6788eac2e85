// One row for each feedback that credited these users' edges: their own latest, then others'.
UNWIND $users AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
WHERE EXISTS { (user)-[:GAVE|CREDITED]-() }
RETURN key, COLLECT {
  MATCH (user)-[:GAVE]->(given)
  RETURN [given.item, given.liked, given.creditTo, given.creditAmounts]
  ORDER BY given.number DESC LIMIT $latest
} AS own, COLLECT {
  MATCH (user)<-[credit:CREDITED]-(given)
  RETURN [given.item, null, credit.creditTo, credit.creditAmounts]
} AS passed
