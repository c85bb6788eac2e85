OPTIONAL MATCH (build:Build {number: $build})
RETURN coalesce(build.userRows, []) AS names
