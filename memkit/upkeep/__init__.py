"""Keeping the store trustworthy over time."""
