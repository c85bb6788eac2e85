// Users who trust no one and whom no one trusts, those with the most items first.
// $limit = 25: the most users
MATCH (build:Build {current: true})
MATCH (user:User) WHERE NOT EXISTS { (user)-[:TRUSTS {build: build.number}]-() }
RETURN user.id AS user, COUNT { (user)-[:RATED]->() } AS items, user AS graph
ORDER BY items DESC, user LIMIT $limit
