// The items that each user's lists must not offer. Pairs with a kind of event that the build did
// not know are left to the caller.
UNWIND $users AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
CALL (user) {
  MATCH (user)-[rated:RATED]->(item)
  WITH item, rated.eventKinds AS kinds, rated.eventKinds IS NULL OR rated.rating IS NOT NULL
    OR any(kind IN rated.eventKinds WHERE kind IN $hiding) AS hides
  RETURN collect(CASE WHEN hides THEN item.key END) AS owned, collect(CASE
    WHEN NOT hides AND any(kind IN kinds WHERE NOT kind IN $known) THEN [item.key, kinds]
  END) AS unclear
}
WITH key, user.id AS id, owned, unclear,
  COLLECT { MATCH (user)-[:GAVE]->(given) WHERE NOT given.liked RETURN given.item } AS rejected
RETURN collect(key) AS keys, collect(id) AS ids, collect(owned) AS owned,
  collect(unclear) AS unclear, collect(rejected) AS rejected
