CREATE INDEX graphrec_packed_key IF NOT EXISTS FOR (n:Packed) ON (n.key)
