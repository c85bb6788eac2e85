MATCH (user:User) USING INDEX user:User(revision) WHERE user.revision > $since
RETURN collect(user.key) AS keys, collect(user.id) AS ids
