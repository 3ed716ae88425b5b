"""Answering an event in an agent's host."""
