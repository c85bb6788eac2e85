// Every database begins with the lookup indexes. A uniqueness constraint has an index too.
SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name
