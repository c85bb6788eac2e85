UNWIND $users AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
WITH key, user.id AS id, COLLECT { MATCH (user)-[:RATED]->(item) RETURN item.key } AS owned,
  COLLECT { MATCH (user)-[:GAVE]->(given) WHERE NOT given.liked RETURN given.item } AS rejected
RETURN collect(key) AS keys, collect(id) AS ids, collect(owned) AS owned,
  collect(rejected) AS rejected
