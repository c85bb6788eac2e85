"""The console: pages for a shop's staff, at the address of the service. They only read."""
