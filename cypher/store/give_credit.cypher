// Each user comes with a map from the numbers of their feedback to its credit.
UNWIND $users AS own
MATCH (user:User {key: own.key})-[:GAVE]->(given) USING INDEX SEEK user:User(key)
WHERE given.pending
WITH own, given, own.credits[toString(given.number)] AS credit WHERE credit IS NOT NULL
SET given.pending = null, given.creditTo = credit.to, given.creditAmounts = credit.amounts
WITH own, given, credit
CALL (given, credit) {
  UNWIND credit.passed AS passed
  MATCH (source:User {key: passed.source}) USING INDEX SEEK source:User(key)
  CREATE (given)-[:CREDITED {creditTo: passed.to, creditAmounts: passed.amounts}]->(source)
}
RETURN collect([own.key, given.number]) AS credited
