CREATE INDEX graphrec_item_in_catalogue IF NOT EXISTS FOR (n:Item) ON (n.inCatalogue)
