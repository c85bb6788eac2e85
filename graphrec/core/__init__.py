"""What every layer shares: ids, sparse matrices, threads, progress and files."""
