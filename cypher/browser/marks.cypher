// Browser styles by label, and a caption can only quote a property, with all its digits. So the
// first branch marks what is drawn, and the second takes the marks off once the rows have been
// sent. Both are in one transaction: no one else sees the marks, and none is stored.
// Cypher does not promise this order. Where a server ran both first, the marks would not show.
CALL (rows, parts) {
  FOREACH (edge IN [part IN parts WHERE part:TRUSTS] | SET edge.graphrecCaption =
    round(edge.trust, 2) + ' ×' + round(edge.pheromone / edge.firstPheromone, 2))
  FOREACH (row IN rows |
    FOREACH (node IN row.chosen | SET node:Chosen)
    FOREACH (node IN [part IN row.graph[..1] WHERE part:User] | SET node.graphrecCaption = row.caption))
  WITH size(rows) AS count
  UNWIND range(0, count - 1) AS place
  RETURN place
  UNION ALL
  FOREACH (part IN [part IN parts WHERE (part:TRUSTS OR part:User)] | REMOVE part.graphrecCaption)
  FOREACH (row IN rows | FOREACH (node IN row.chosen | REMOVE node:Chosen))
  WITH [] AS none
  UNWIND none AS place
  RETURN place
}
