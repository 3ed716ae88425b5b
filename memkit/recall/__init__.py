"""Finding the entries for a query or a moment."""
