MATCH (source:User)-[follows:FOLLOWS]->(target:User)
RETURN collect(source.key) AS sources, collect(target.key) AS targets,
  collect(coalesce(follows.weight, 1.0)) AS weights
