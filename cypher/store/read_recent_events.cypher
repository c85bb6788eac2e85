// The events after a time, without those on an item that its user rates poorly. An undated one
// counts if its user's facts have changed after a revision.
MATCH (build:Build {number: $build})
UNWIND $users AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key)
WITH build.likedFrom AS liked, user, coalesce(user.factRevision, user.revision) > $after AS isNew
MATCH (user)-[rated:RATED]->(item)
WHERE (isNew OR rated.at.epochMillis > $since) AND coalesce(rated.rating >= liked, true)
UNWIND range(0, rated.count - 1) AS event
WITH user, item, isNew, coalesce(rated.eventKinds[event], '') AS kind,
  CASE WHEN $withOrders THEN rated.eventOrders[event] END AS orderId,
  coalesce(rated.eventTimes[event], rated.at.epochMillis, NaN) AS at
WHERE CASE WHEN isNaN(at) THEN isNew ELSE at > $since END
RETURN collect(user.key) AS holders, collect(item.key) AS items, collect(at) AS at,
  collect(kind) AS kinds, collect(coalesce(orderId, '')) AS orders
