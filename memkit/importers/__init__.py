"""Bringing in what a team keeps elsewhere: one module a format."""
