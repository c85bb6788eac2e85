CREATE CONSTRAINT graphrec_graphrec_name IF NOT EXISTS FOR (n:Graphrec) REQUIRE n.name IS UNIQUE
