// The first SET locks the node. A batch that is sent again adds nothing.
UNWIND $counts AS given
MERGE (counted:ListCount {key: given.key})
ON CREATE SET counted.lists = [none IN given.lists | 0], counted.batches = [],
  counted.first = given.first, counted.last = given.last
SET counted += given {.placement, .split, .place, .variant, .share}
WITH given, counted WHERE NOT $batch IN counted.batches
SET counted.lists = [at IN range(0, size(given.lists) - 1) | counted.lists[at] + given.lists[at]],
  counted.batches = ([$batch] + counted.batches)[..$remembered],
  counted.first = CASE WHEN given.first < counted.first THEN given.first ELSE counted.first END,
  counted.last = CASE WHEN given.last > counted.last THEN given.last ELSE counted.last END
