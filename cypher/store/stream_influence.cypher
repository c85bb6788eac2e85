CALL gds.pageRank.stream($name, {relationshipWeightProperty: 'weight', maxIterations: 50})
YIELD nodeId, score
RETURN nodeId AS node, score AS value
