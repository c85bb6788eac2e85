MATCH (graph:Graphrec)
WITH coalesce(graph.groupColumn, 'Column_none') AS column
MATCH (item:Item)
RETURN collect(item.key) AS keys, collect(coalesce(item.title, '')) AS titles,
  collect(coalesce(toStringOrNull(item[column]), '')) AS groups
