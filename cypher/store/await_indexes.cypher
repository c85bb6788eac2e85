// A hint on an index that is still being filled is an error.
CALL db.awaitIndex('graphrec_tombstone_key')
CALL db.awaitIndex('graphrec_tombstone_revision')
RETURN true AS online
