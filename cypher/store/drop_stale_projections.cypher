// Those that a killed process left. No analysis holds one for so long.
CALL gds.graph.list() YIELD graphName, creationTime
WHERE graphName STARTS WITH $prefix AND creationTime < datetime() - duration('PT1H')
CALL gds.graph.drop(graphName, false) YIELD graphName AS dropped
RETURN dropped
