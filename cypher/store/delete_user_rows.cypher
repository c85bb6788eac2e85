// What builds hold of some users: of one build, or of all.
MATCH (build:Build) WHERE coalesce(build.number = $build, true)
WITH build.number AS number, build.userRows + 'preferences' AS names
UNWIND $users AS key
CALL (key, number, names) {
  MATCH (packed:Packed {key: key, build: number}) USING INDEX SEEK packed:Packed(key)
  WHERE packed.name IN names
  DELETE packed
}
CALL (key, number) {
  MATCH (user:User {key: key})-[edge:TRUSTS|ACTIVE_IN {build: number}]-() USING INDEX SEEK user:User(key)
  DELETE edge
}
