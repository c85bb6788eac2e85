CREATE CONSTRAINT graphrec_concept_iri IF NOT EXISTS FOR (n:Concept) REQUIRE n.iri IS UNIQUE
