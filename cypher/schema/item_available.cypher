CREATE INDEX graphrec_item_available IF NOT EXISTS FOR (n:Item) ON (n.available)
