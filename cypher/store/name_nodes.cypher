UNWIND range(0, size($nodes) - 1) AS row
WITH row, gds.util.asNode($nodes[row]) AS user WHERE user:User
RETURN collect(user.key) AS key, collect(user.id) AS user_id, collect($values[row]) AS value
