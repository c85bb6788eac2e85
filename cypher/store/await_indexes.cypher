// A hint on an index that is still being filled is an error.
CALL db.awaitIndex('graphrec_tombstone_key')
CALL db.awaitIndex('graphrec_tombstone_revision')
CALL db.awaitIndex('graphrec_item_in_catalogue')
RETURN true AS online
