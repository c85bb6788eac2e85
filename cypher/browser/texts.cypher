// Cells beside marks are text. The planner takes a cell of unknown type for a node, and would then
// take the marks off before it sent a row.
WITH parts, last, [cell IN cells | CASE
  WHEN cell IS :: LIST<ANY> NOT NULL
    THEN substring(reduce(text = '', entry IN cell | text + ', ' + entry), 2)
  ELSE cell
END] AS cells
