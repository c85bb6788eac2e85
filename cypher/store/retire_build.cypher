MATCH (build:Build {number: $build})
SET build.current = false
