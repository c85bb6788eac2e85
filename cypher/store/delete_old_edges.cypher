// The derived edges of some users or items that belong to builds before $build.
UNWIND $keys AS key
CALL (key) {
  MATCH (:User {key: key})-[edge:TRUSTS|ACTIVE_IN]->() RETURN edge
  UNION ALL
  MATCH (:Item {key: key})-[edge:SIMILAR_TO|IN_CLUSTER]->() RETURN edge
}
WITH edge WHERE edge.build < $build
DELETE edge
