MATCH (cluster:Cluster {build: $build})
RETURN cluster.label AS label ORDER BY cluster.id
