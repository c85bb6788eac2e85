UNWIND $users AS key
MATCH (source:User {key: key})-[follows:FOLLOWS]->(target) USING INDEX SEEK source:User(key)
RETURN collect(key) AS sources, collect(target.key) AS targets,
  collect(coalesce(follows.weight, 1.0)) AS weights
