MATCH (user:User) WHERE EXISTS { (user)-[:RATED]->() }
WITH user LIMIT $users
RETURN user.id AS user_id, head(COLLECT { MATCH (user)-[:RATED]->(item) RETURN item.id }) AS item_id
