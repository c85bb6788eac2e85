UNWIND $keys AS key
MATCH (item:Item {key: key})-[edge:SIMILAR_TO|IN_CLUSTER {build: $build}]->()
USING INDEX SEEK item:Item(key)
DELETE edge
