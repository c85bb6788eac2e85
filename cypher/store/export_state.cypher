MATCH (graph:Graphrec)
RETURN graph.groupColumn AS group_column, graph.importOf AS import_of,
  COLLECT { MATCH (gone:Tombstone) WHERE gone.of <> 'item' RETURN properties(gone) } AS tombstones
