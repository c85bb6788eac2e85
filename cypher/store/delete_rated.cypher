UNWIND range(0, size($users) - 1) AS row
MATCH (user:User {key: $users[row]}) USING INDEX SEEK user:User(key)
MATCH (item:Item {key: $items[row]}) USING INDEX SEEK item:Item(key)
MATCH (user)-[rated:RATED]->(item)
DELETE rated
