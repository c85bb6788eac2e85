"""What placements have sold, and whether their variants differ."""
