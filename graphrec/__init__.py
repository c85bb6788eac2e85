"""graphrec: a recommender whose model is a trust graph in Neo4j."""
