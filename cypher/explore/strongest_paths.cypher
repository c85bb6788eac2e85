// The strongest paths of up to four edges from one user to another, an edge to a row.
// A path's strength is the product of its edges' trust, each times how far its pheromone has moved.
// $user: the id of the user who trusts
// $other: the id of the user who is trusted
// $limit = 5: the most paths
MATCH (build:Build {current: true})
MATCH (user:User {id: $user}) USING INDEX SEEK user:User(id)
MATCH (other:User {id: $other}) USING INDEX SEEK other:User(id)
// Halves from both ends meet in the middle, which is far less work than walking four edges.
CALL (build, user, other) {
  MATCH (user)-[half:TRUSTS*1..2 {build: build.number}]->(middle)
  RETURN middle, half AS ahead, null AS behind
  UNION ALL
  MATCH (middle)-[half:TRUSTS*0..2 {build: build.number}]->(other)
  RETURN middle, null AS ahead, half AS behind
}
WITH build, user, middle, collect(ahead) AS aheads, collect(behind) AS behinds
UNWIND aheads AS ahead
UNWIND behinds AS behind
WITH build, user, ahead + behind AS edges WHERE size(ahead) - size(behind) IN [0, 1]
WITH build, edges, [user] + [edge IN edges | endNode(edge)] AS users
WHERE none(place IN range(1, size(edges)) WHERE users[place] IN users[..place])
WITH build, edges, users,
  reduce(s = 1.0, e IN edges | s * e.trust * e.pheromone / e.firstPheromone) AS strength
ORDER BY strength DESC LIMIT $limit
WITH build, collect({edges: edges, users: users, strength: strength}) AS paths
UNWIND range(1, size(paths)) AS path
UNWIND range(1, size(paths[path - 1].edges)) AS step
WITH build, path, step, paths[path - 1].strength AS strength, paths[path - 1].edges[step - 1] AS edge
MATCH (cluster:Cluster {build: build.number, id: edge.cluster})
WITH path, strength, step, startNode(edge).id AS source, endNode(edge).id AS target,
  edge.trust AS trust, edge.pheromone AS pheromone, cluster.id AS cluster, cluster.label AS label,
  [startNode(edge), edge, endNode(edge)] AS graph
ORDER BY path, step
RETURN path, strength, step, source, target, trust, pheromone, cluster, label, graph
