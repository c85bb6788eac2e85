// Users through whom paths cross clusters: trusted in one, they trust in another.
// It looks at the 500 users who are active in the most clusters.
// $limit = 10: the most users
MATCH (build:Build {current: true})
MATCH (user:User)
WITH build, user ORDER BY COUNT { (user)-[:ACTIVE_IN]->() } DESC LIMIT 500
WITH build, user,
  COLLECT { MATCH (user)<-[e:TRUSTS {build: build.number}]-() RETURN DISTINCT e.cluster } AS inward,
  COLLECT { MATCH (user)-[e:TRUSTS {build: build.number}]->() RETURN DISTINCT e.cluster } AS outward
WITH build, user, inward, outward,
  size(inward) * size(outward) - size([id IN inward WHERE id IN outward]) AS crossings
WHERE crossings > 0
WITH * ORDER BY crossings DESC, user.id LIMIT $limit
WITH user.id AS user, crossings, size(inward) AS trusted_in, size(outward) AS trusts_in,
  [user] + COLLECT {
    MATCH (user)-[active:ACTIVE_IN {build: build.number}]->(cluster)
    WHERE cluster.id IN inward + outward
    WITH active, cluster LIMIT 10
    UNWIND [active, cluster] AS part
    RETURN part
  } AS graph
RETURN user, crossings, trusted_in, trusts_in, graph
