// A user's network: whom they trust most, and whom those trust.
// $user: a user's id
// $limit = 8: the most neighbours
MATCH (build:Build {current: true})
MATCH (user:User {id: $user}) USING INDEX SEEK user:User(id)
OPTIONAL MATCH first = (user)-[edge:TRUSTS {build: build.number}]->(other)
WITH * ORDER BY edge.trust DESC, other.id LIMIT $limit
RETURN user, first, COLLECT {
  MATCH second = (other)-[onward:TRUSTS {build: build.number}]->()
  RETURN second ORDER BY onward.trust DESC LIMIT 2
} AS second
