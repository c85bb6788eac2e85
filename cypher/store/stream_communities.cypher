// With several threads, Louvain's result depends on their timing.
CALL gds.louvain.stream($name, {relationshipWeightProperty: 'weight', concurrency: 1})
YIELD nodeId, communityId
RETURN nodeId AS node, communityId AS value
