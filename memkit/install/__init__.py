"""Wiring memkit into a repository and into an agent's host, and taking it out again."""
