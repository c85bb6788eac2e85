// Before these users are deleted.
UNWIND $users AS key
MATCH (user:User {key: key})-[edge:TRUSTS]-() USING INDEX SEEK user:User(key)
WITH edge.build AS number, count(DISTINCT edge) AS edges
MATCH (build:Build {number: number}) USING INDEX SEEK build:Build(number)
SET build.trustEdges = build.trustEdges - edges
