// The lowest and the highest rating of some users. The work is bounded, however few rate.
MATCH (user:User)
WITH user LIMIT 5000
CALL (user) {
  MATCH (user)-[rated:RATED]->()
  WITH rated LIMIT 50
  RETURN min(rated.rating) AS low, max(rated.rating) AS high
}
WITH user, low, high WHERE low IS NOT NULL
WITH user, low, high LIMIT 300
RETURN collect(user.key) AS users, collect(low) AS lows, collect(high) AS highs
