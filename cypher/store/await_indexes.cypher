// A hint on an index that is still being filled is an error.
UNWIND $names AS name
CALL db.awaitIndex(name, 3600)
RETURN count(*) AS online
