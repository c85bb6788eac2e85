MATCH (build:Build {number: $build}) USING INDEX SEEK build:Build(number)
SET build.patched = $revision
