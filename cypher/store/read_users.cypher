MATCH (user:User)
RETURN collect(user.key) AS keys, collect(user.id) AS ids
