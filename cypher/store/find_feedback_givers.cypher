UNWIND $keys AS key
MATCH (user:User {key: key}) USING INDEX SEEK user:User(key) WHERE user.feedbackGiven > 0
RETURN collect(key) AS keys
