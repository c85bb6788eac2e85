SHOW TRANSACTIONS YIELD transactionId RETURN count(*) AS transactions
