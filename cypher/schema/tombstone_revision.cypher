CREATE INDEX graphrec_tombstone_revision IF NOT EXISTS FOR (n:Tombstone) ON (n.revision)
