// The derived edges of some users or items that belong to builds before $build.
UNWIND $keys AS key
CALL (key) {
  MATCH (user:User {key: key})-[edge:TRUSTS|ACTIVE_IN]->() USING INDEX SEEK user:User(key) RETURN edge
  UNION ALL
  MATCH (item:Item {key: key})-[edge:SIMILAR_TO|IN_CLUSTER]->()
  USING INDEX SEEK item:Item(key) RETURN edge
}
WITH edge WHERE edge.build < $build
WITH edge LIMIT $limit
DELETE edge
RETURN count(*) AS deleted
