CREATE CONSTRAINT graphrec_build_number IF NOT EXISTS FOR (n:Build) REQUIRE n.number IS UNIQUE
