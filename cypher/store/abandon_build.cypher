// A later build may have removed this one while it went on writing. Removal looks for this node.
MERGE (build:Build {number: $build})
ON CREATE SET build.current = false
