"""Ranking texts against a query, with nothing built ahead of time."""
