// Users who trust no one and whom no one trusts, those with the most items first.
// $limit = 25: the most users
MATCH (build:Build {current: true})
MATCH (user:User) WHERE NOT EXISTS { (user)-[:TRUSTS {build: build.number}]-() }
WITH user, COUNT { (user)-[:RATED]->() } AS items ORDER BY items DESC, user.id LIMIT $limit
WITH user.id AS user, items, [user] + COLLECT {
  MATCH (user)-[rated:RATED]->(item)
  WITH rated, item LIMIT 3
  UNWIND [rated, item] AS part
  RETURN part
} AS graph
RETURN user, items, graph
