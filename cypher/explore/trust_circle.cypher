// Whom a user trusts, by cluster, and some items that the two share.
// $user: a user's id
// $limit = 50: the most edges, strongest first
MATCH (build:Build {current: true})
MATCH (user:User {id: $user}) USING INDEX SEEK user:User(id)
MATCH (user)-[edge:TRUSTS {build: build.number}]->(other)
WITH build, user, edge, other, edge.pheromone / edge.firstPheromone AS moved
ORDER BY edge.trust * moved DESC, other.id LIMIT $limit
MATCH (cluster:Cluster {build: build.number, id: edge.cluster})
WITH cluster.id AS cluster, cluster.label AS label, other.id AS trusted, edge.trust AS trust,
  edge.pheromone AS pheromone, COLLECT {
    MATCH (user)-[:RATED]->(item)<-[:RATED]-(other)
    RETURN coalesce(item.title, item.id) AS name ORDER BY name LIMIT 2
  } AS shared, moved, [user, edge, other] AS graph
ORDER BY cluster, trust DESC, trusted
RETURN cluster, label, trusted, trust, pheromone, shared, moved, graph
