"""A request, answered from a snapshot: filters, then signals, then rules, then the top n."""
