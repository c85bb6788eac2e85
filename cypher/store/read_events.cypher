// A pair with one event keeps no lists of times and ratings: `at` and `rating` are that event's.
// Ids and reviews are read if asked for, and given $items, only those of these items.
UNWIND $users AS key
MATCH (user:User {key: key})-[rated:RATED]->(item) USING INDEX SEEK user:User(key)
WITH key, rated, item.key AS itemKey, coalesce(item.key IN $items, true) AS isAsked
UNWIND range(0, rated.count - 1) AS event
RETURN collect(key) AS user, collect(itemKey) AS item,
  collect(coalesce(rated.eventRatings[event], rated.rating, NaN)) AS rating,
  collect(coalesce(rated.eventTimes[event], rated.at.epochMillis, NaN)) AS at,
  collect(coalesce(rated.eventKinds[event], '')) AS kind,
  collect(coalesce(CASE WHEN $ids AND isAsked THEN rated.eventIds[event] END, '')) AS event_id,
  collect(coalesce(CASE WHEN $reviews AND isAsked THEN rated.eventReviews[event] END, '')) AS review,
  collect(coalesce(rated.eventOrders[event], '')) AS order_id,
  collect(coalesce(rated.eventQuantities[event], NaN)) AS quantity,
  collect(coalesce(rated.eventPrices[event], NaN)) AS price,
  collect(coalesce(CASE WHEN $ids AND isAsked THEN rated.eventLists[event] END, '')) AS list_id
