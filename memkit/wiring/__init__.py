"""Connecting memkit to a user's repository, in ways that can be previewed, repeated and undone."""
