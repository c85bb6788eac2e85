MATCH (user:User) USING INDEX SEEK user:User(id) WHERE user.id STARTS WITH $prefix
RETURN user.id AS id ORDER BY user.id LIMIT $limit
