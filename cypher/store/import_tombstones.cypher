UNWIND CASE WHEN COUNT { (:Tombstone) } = 0 THEN $rows ELSE [] END AS row
CREATE (gone:Tombstone)
SET gone = row, gone.revision = null
