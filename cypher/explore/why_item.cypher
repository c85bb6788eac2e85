// What leads from a user to an item: trusted users who like it, and their own related items.
// `recommend --explain` gives each reason's exact share of the score.
// $user: a user's id
// $item: an item's id
// $limit = 5: the most rows of each kind
MATCH (build:Build {current: true})
MATCH (user:User {id: $user}) USING INDEX SEEK user:User(id)
MATCH (item:Item {id: $item}) USING INDEX SEEK item:Item(id)
CALL (build, user, item) {
  MATCH path = (user)-[:TRUSTS*1..2 {build: build.number}]->(fan) WHERE fan <> user
  WITH fan, collect(path) AS paths
  MATCH (fan)-[rated:RATED]->(item)
  WHERE coalesce(rated.rating >= build.likedFrom, true)
  UNWIND paths AS path
  WITH fan, rated, path,
    reduce(s = 1.0, e IN relationships(path) | s * e.trust * e.pheromone / e.firstPheromone) AS s
  ORDER BY s DESC
  WITH fan, rated, collect(path)[0] AS path, max(s) AS strength
  RETURN 'trust' AS kind, [other IN tail(nodes(path)) | other.id] AS through, strength,
    nodes(path) + relationships(path) + [rated, item] AS graph
  ORDER BY strength DESC, through LIMIT $limit
  UNION ALL
  MATCH (item)-[similar:SIMILAR_TO {build: build.number}]-(own)<-[rated:RATED]-(user)
  WITH own, rated, collect(similar)[0] AS similar, max(similar.score) AS strength
  RETURN 'similar' AS kind, [coalesce(own.title, own.id)] AS through, strength,
    [user, rated, own, similar, item] AS graph
  ORDER BY strength DESC, through LIMIT $limit
  UNION ALL
  // The share of the item's buyers, or of a thousand of them, who have one of the user's items.
  WITH COLLECT { MATCH (user)-[:RATED]->(own) WHERE own <> item RETURN own } AS owned,
    COLLECT { MATCH (item)<-[:RATED]-(buyer) WHERE buyer <> user RETURN buyer LIMIT 1000 } AS buyers
  UNWIND buyers AS buyer
  MATCH (buyer)-[theirs:RATED]->(own) WHERE own IN owned
  WITH own, 1.0 * count(*) / max(size(buyers)) AS strength, collect(theirs)[0] AS theirs
  ORDER BY strength DESC, own.id LIMIT $limit
  WITH own, strength, theirs, startNode(theirs) AS buyer
  MATCH (user)-[rated:RATED]->(own)
  MATCH (buyer)-[also:RATED]->(item)
  RETURN 'together' AS kind, [coalesce(own.title, own.id)] AS through, strength,
    [user, rated, own, theirs, buyer, also, item] AS graph
}
RETURN kind, through, strength, graph
