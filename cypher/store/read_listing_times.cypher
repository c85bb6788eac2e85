// 0 stands for a listing from before such times were kept.
MATCH (item:Item {inCatalogue: true}) USING INDEX SEEK item:Item(inCatalogue)
RETURN collect(item.key) AS keys, collect(coalesce(item.listedAt.epochMillis, 0)) AS times
