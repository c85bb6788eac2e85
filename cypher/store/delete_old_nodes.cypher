CALL () {
  MATCH (node:Packed|Cluster) WHERE node.build < $build RETURN node
  UNION ALL
  MATCH (node:Build) WHERE node.number < $build RETURN node
}
WITH node LIMIT $limit
DETACH DELETE node
RETURN count(*) AS deleted
