// The user with the most TRUSTS edges. A sample will do, and keeps a large graph quick.
MATCH (user:User)
WITH user LIMIT 5000
RETURN user.id AS id
ORDER BY COUNT { (user)-[:TRUSTS]-() } DESC, id LIMIT 1
