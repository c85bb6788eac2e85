"""Every query, one to a file. Data only: this file lets the package find the folder.

Lookups carry index hints: just after a load, the planner's statistics may still describe an
empty graph, for which a scan per row looks cheapest. Without SEEK, it would scan the index.
"""
