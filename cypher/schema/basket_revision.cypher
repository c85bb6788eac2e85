CREATE INDEX graphrec_basket_revision IF NOT EXISTS FOR (n:Basket) ON (n.revision)
