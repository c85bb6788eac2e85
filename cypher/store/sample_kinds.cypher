MATCH (:User)-[rated:RATED]->()
WITH rated LIMIT 50000
UNWIND coalesce(rated.eventKinds, ['']) AS kind
RETURN collect(DISTINCT kind) AS kinds
