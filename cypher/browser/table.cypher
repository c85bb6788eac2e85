// A named query for Browser. The Table tab prints a node as a page of JSON, so all that is drawn
// goes into the last row. Numbers are rounded.
CALL (*) {
$query
}
WITH *, {cells: [$columns], graph: graph, caption: $caption} AS row
WITH collect(row {.*, chosen: [part IN row.graph WHERE $chosen]}) AS rows
WITH rows, COLLECT { UNWIND rows AS row UNWIND row.graph AS part RETURN DISTINCT part } AS parts
$places
WITH parts, place = size(rows) - 1 AS last, [cell IN rows[place].cells | CASE
  WHEN cell IS :: FLOAT NOT NULL THEN round(cell, CASE WHEN abs(cell) < 0.01 THEN 6 ELSE 3 END)
  ELSE cell
END] AS cells
$texts
RETURN $cells, CASE WHEN last THEN {drawn: parts} END AS graph
