MATCH (graph:Graphrec)
WHERE graph.groupColumn IS NULL OR graph.groupColumn <> $column
SET graph.groupColumn = $column
RETURN true AS changed
