// A writer is a transaction and, once that has run for a while, its lease.
SHOW TRANSACTIONS YIELD transactionId, database, metaData, elapsedTime, currentQueryWaitTime
WHERE metaData.graphrec IS NOT NULL
RETURN metaData.graphrec AS writer, database, collect(transactionId) AS transactions,
  max(coalesce(currentQueryWaitTime.milliseconds, 0)) / 1000.0 AS blocked,
  min(coalesce(
    datetime.realtime().epochMillis - metaData.renewedAt, elapsedTime.milliseconds
  )) / 1000.0 AS silent
