"""Arrays in, arrays out. The engine knows no database, file or external id."""
