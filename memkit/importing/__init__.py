"""Bringing in what a team has already written down."""
