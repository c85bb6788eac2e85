CREATE INDEX graphrec_tombstone_key IF NOT EXISTS FOR (n:Tombstone) ON (n.key)
