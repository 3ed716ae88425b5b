"""Finding, opening and reading stores. What a reader gets from here has passed the guard."""
