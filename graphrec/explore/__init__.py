"""Looking at the graph: named queries, Browser, Graph Data Science, and exports for notebooks."""
