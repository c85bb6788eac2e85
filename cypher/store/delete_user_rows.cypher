// What builds hold of some users: of one build, or of all.
MATCH (build:Build) WHERE coalesce(build.number = $build, true)
WITH build.number AS number
UNWIND $users AS key
CALL (key, number) {
  MATCH (packed:Packed {key: key, build: number}) USING INDEX SEEK packed:Packed(key)
  WHERE packed.name = 'user'
  DELETE packed
}
CALL (key, number) {
  MATCH (user:User {key: key})-[edge:TRUSTS|ACTIVE_IN {build: number}]-() USING INDEX SEEK user:User(key)
  DELETE edge
}
