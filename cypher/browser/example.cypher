// What the guide's queries are about: Browser's parameter `user`, or else a well-connected user,
// with someone two edges away, an item that those they trust have, and a cluster of theirs.
WITH CASE $user WHEN '' THEN COLLECT { $someone }[0] ELSE toString($user) END AS wanted
MATCH (reader:User {id: wanted})
WITH {
  user: reader.id,
  other: COLLECT {
    MATCH (reader)-[:TRUSTS]->()-[:TRUSTS]->(far) WHERE far <> reader
    RETURN far.id ORDER BY EXISTS { (reader)-[:TRUSTS]->(far) }, far.id LIMIT 1
  }[0],
  item: COLLECT {
    MATCH (reader)-[edge:TRUSTS]->()-[:RATED]->(new) WHERE NOT (reader)-[:RATED]->(new)
    RETURN new.id ORDER BY edge.trust DESC, new.id LIMIT 1
  }[0],
  cluster: coalesce(COLLECT {
    MATCH (reader)-[edge:TRUSTS]->() RETURN edge.cluster ORDER BY edge.trust DESC LIMIT 1
  }[0], 0)
} AS example
