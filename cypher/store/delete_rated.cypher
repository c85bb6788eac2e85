UNWIND range(0, size($users) - 1) AS row
MATCH (user:User {key: $users[row]})
MATCH (item:Item {key: $items[row]})
MATCH (user)-[rated:RATED]->(item)
DELETE rated
