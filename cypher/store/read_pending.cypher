// Those who have waited longest, since no later than $until.
MATCH (user:User) USING INDEX SEEK user:User(pending) WHERE user.pending <= $until
WITH user ORDER BY user.pending LIMIT $limit
RETURN user.key AS key, user.revision AS revision, COLLECT {
  MATCH (user)-[:GAVE]->(given) WHERE given.pending
  RETURN [given.number, given.item, given.liked] ORDER BY given.number
} AS feedback
