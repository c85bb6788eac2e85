SHOW PROCEDURES YIELD name WHERE name = 'gds.graph.drop'
