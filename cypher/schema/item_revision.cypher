CREATE INDEX graphrec_item_revision IF NOT EXISTS FOR (n:Item) ON (n.revision)
