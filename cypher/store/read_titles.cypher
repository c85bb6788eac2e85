MATCH (graph:Graphrec)
WITH coalesce(graph.groupColumn, 'Column_none') AS column,
  coalesce(graph.textColumns, ['title']) AS texts
MATCH (item:Item)
RETURN collect(item.key) AS keys, collect([name IN texts | item[name]]) AS texts,
  collect(coalesce(toStringOrNull(item[column]), '')) AS groups
