// The graph's format version, or null, and which of graphrec's labels are in use.
WITH [entry IN [
  ['User', EXISTS { (:User) }], ['Item', EXISTS { (:Item) }], ['Concept', EXISTS { (:Concept) }],
  ['Cluster', EXISTS { (:Cluster) }], ['Build', EXISTS { (:Build) }],
  ['Feedback', EXISTS { (:Feedback) }], ['Packed', EXISTS { (:Packed) }],
  ['Tombstone', EXISTS { (:Tombstone) }], ['Basket', EXISTS { (:Basket) }],
  ['ListCount', EXISTS { (:ListCount) }]
] WHERE entry[1] | entry[0]] AS labels
OPTIONAL MATCH (graph:Graphrec)
RETURN graph.format AS format, graph.lacksSchema AS lacksSchema, labels
