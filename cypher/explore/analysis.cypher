// What `analyze --write` has stored: the most influential users, or the largest groups.
// A group's row has its size, and its best-connected user. A result is stale once another build
// serves, or any user's events or edges have changed.
// $kind = "influence": influence, communities or components
// $cluster = "": the results within this cluster, not the overall ones
// $limit = 10: the most users or groups
MATCH (build:Build {current: true})
WITH build, toInteger($cluster) AS id,
  {influence: 'influence', communities: 'community', components: 'component'}[$kind] AS name
CALL (build, id) {
  MATCH (user:User) WHERE id IS NULL RETURN user, user AS holder
  UNION ALL
  MATCH (:Cluster {build: build.number, id: id})<-[holder:ACTIVE_IN]-(user) RETURN user, holder
}
WITH build, id, name, user, holder[name] AS value, holder[name + 'Build'] AS number,
  holder[name + 'Revision'] AS revision
WHERE value IS NOT NULL
WITH * ORDER BY COUNT { (user)-[:TRUSTS]-() } DESC, user.id
WITH build, id, name, value, number, revision, CASE name WHEN 'influence' THEN user END AS alone,
  collect(user) AS members
ORDER BY CASE name WHEN 'influence' THEN -value ELSE value END, members[0].id LIMIT $limit
WITH *, members[0] AS user, coalesce(number <> build.number, true)
  OR EXISTS { MATCH (changed:User) WHERE changed.revision > revision }
  OR EXISTS { MATCH (gone:Tombstone {of: 'user'}) WHERE gone.revision > revision } AS stale
WITH *, COLLECT {
  MATCH (user)-[edge:TRUSTS {build: build.number}]-(other)
  WHERE coalesce(edge.cluster = id, true) AND (name = 'influence' OR other IN members)
  WITH edge, other ORDER BY endNode(edge) = user DESC, edge.trust DESC, other.id
  WITH other, collect(edge)[0] AS edge LIMIT 3
  UNWIND [edge, other] AS part
  RETURN part
} AS nearest
WITH user.id AS user, value, size(members) AS users, stale,
  name + ' ' + toString(CASE name WHEN 'influence' THEN round(value, 2) ELSE value END)
    + CASE WHEN stale THEN ' (stale)' ELSE '' END AS caption,
  [user] + nearest AS graph
RETURN user, value, users, stale, caption, graph
