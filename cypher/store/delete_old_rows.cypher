// The derived edges and packed rows of some users or items that belong to builds before $build.
UNWIND $keys AS key
CALL (key) {
  MATCH (user:User {key: key})-[edge:TRUSTS|ACTIVE_IN]->() USING INDEX SEEK user:User(key)
  WHERE edge.build < $build
  RETURN edge AS old
  UNION ALL
  MATCH (item:Item {key: key})-[edge:SIMILAR_TO|IN_CLUSTER]->() USING INDEX SEEK item:Item(key)
  WHERE edge.build < $build
  RETURN edge AS old
  UNION ALL
  MATCH (packed:Packed {key: key}) USING INDEX SEEK packed:Packed(key)
  WHERE packed.build < $build
  RETURN packed AS old
}
WITH old LIMIT $limit
DELETE old
RETURN count(*) AS deleted
