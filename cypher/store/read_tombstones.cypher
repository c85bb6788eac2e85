UNWIND CASE WHEN COUNT { (:Tombstone) } > 0 THEN $users ELSE [] END AS key
MATCH (gone:Tombstone {key: key}) USING INDEX SEEK gone:Tombstone(key) WHERE gone.of <> 'item'
RETURN collect(properties(gone)) AS tombstones
