// A pair with one event keeps no lists of times and ratings: `at` and `rating` are that event's.
UNWIND $users AS key
MATCH (user:User {key: key})-[rated:RATED]->(item) USING INDEX SEEK user:User(key)
UNWIND range(0, rated.count - 1) AS event
RETURN collect(key) AS user, collect(item.key) AS item,
  collect(coalesce(rated.eventRatings[event], rated.rating, NaN)) AS rating,
  collect(coalesce(rated.eventTimes[event], rated.at.epochMillis, NaN)) AS at,
  collect(coalesce(rated.eventKinds[event], '')) AS kind,
  collect(CASE WHEN $ids THEN coalesce(rated.eventIds[event], '') ELSE '' END) AS event_id,
  collect(CASE WHEN $reviews THEN coalesce(rated.eventReviews[event], '') ELSE '' END) AS review,
  collect(coalesce(rated.eventOrders[event], '')) AS order_id,
  collect(coalesce(rated.eventQuantities[event], NaN)) AS quantity,
  collect(coalesce(rated.eventPrices[event], NaN)) AS price,
  collect(CASE WHEN $ids THEN coalesce(rated.eventLists[event], '') ELSE '' END) AS list_id
