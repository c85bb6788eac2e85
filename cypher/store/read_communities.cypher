// As `analyze communities --write` left them for a build, each with some of its members.
MATCH (user:User) WHERE user.communityBuild = $build
WITH user.community AS community, collect(user.key) AS members
RETURN size(members) AS size, members[..$members] AS members
ORDER BY size DESC, community LIMIT $limit
