// The mark spares a report the edges of all others.
RETURN COLLECT { MATCH (user:User) WHERE user.namesLists RETURN user.key } AS users,
  COLLECT { MATCH (basket:Basket) WHERE basket.namesLists RETURN basket.key } AS baskets
