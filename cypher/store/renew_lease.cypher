// Others see this in SHOW TRANSACTIONS. Nothing is stored.
CALL tx.setMetaData({graphrec: $writer, renewedAt: datetime.realtime().epochMillis})
