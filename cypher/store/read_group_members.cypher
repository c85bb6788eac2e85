MATCH (graph:Graphrec)
MATCH (item:Item)
WITH item, toStringOrNull(item[graph.groupColumn]) AS group WHERE group IN $groups
RETURN group, collect(item.key) AS keys
