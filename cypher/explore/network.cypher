// A user's network: whom they trust most, and what those like that is new to them.
// $user: a user's id
// $limit = 5: the most neighbours, and the most items
MATCH (build:Build {current: true})
MATCH (user:User {id: $user}) USING INDEX SEEK user:User(id)
// A pair has an edge in each cluster that they share. The strongest stands for all.
WITH build, user, COLLECT {
  MATCH (user)-[edge:TRUSTS {build: build.number}]->(other)
  WITH other, edge ORDER BY edge.trust DESC, edge.cluster
  WITH other, collect(edge)[0] AS edge
  RETURN edge ORDER BY edge.trust DESC, other.id LIMIT $limit
} AS edges
WITH build, user, edges, COLLECT {
  UNWIND edges AS edge
  WITH edge, endNode(edge) AS other
  CALL (other) { MATCH (other)-[rated:RATED]->(item) RETURN rated, item LIMIT 5000 }
  WITH * WHERE coalesce(rated.rating >= build.likedFrom, true)
  WITH item, sum(edge.trust) AS votes
  WHERE coalesce(item.available, true) AND NOT (user)-[:RATED]->(item)
    AND NOT (user)-[:GAVE]->()-[:ABOUT]->(item)
  RETURN item ORDER BY votes DESC, item.id LIMIT $limit
} AS items
// An item is drawn once, from the most trusted who likes it. A tree does not tangle.
WITH *, [item IN items | COLLECT {
  UNWIND edges AS edge
  WITH edge, endNode(edge) AS other
  MATCH (other)-[rated:RATED]->(item)
  WHERE coalesce(rated.rating >= build.likedFrom, true)
  RETURN rated ORDER BY edge.trust DESC, other.id LIMIT 1
}[0]] AS firsts
// A user who trusts no one is still drawn.
UNWIND CASE edges WHEN [] THEN [null] ELSE edges END AS edge
WITH *, endNode(edge) AS other
WITH *, COLLECT {
  UNWIND items AS item
  MATCH (other)-[rated:RATED]->(item)
  WHERE coalesce(rated.rating >= build.likedFrom, true)
  RETURN rated
} AS likes, [like IN firsts WHERE startNode(like) = other] AS drawn
WITH other.id AS trusts, edge.trust AS trust, [like IN likes | endNode(like).id] AS who_likes,
  edge.pheromone / edge.firstPheromone AS moved,
  [user, edge, other] + drawn + [like IN drawn | endNode(like)] AS graph
RETURN trusts, trust, who_likes, moved, graph
