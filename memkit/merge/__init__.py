"""Merging memory and tasks for git."""
