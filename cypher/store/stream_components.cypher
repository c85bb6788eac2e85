CALL gds.wcc.stream($name) YIELD nodeId, componentId
RETURN nodeId AS node, componentId AS value
