UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
DETACH DELETE user
CREATE (:Tombstone {of: 'user', key: key, revision: $revision})
