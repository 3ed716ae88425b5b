"""Proposing what a person might remove, and carrying out their decisions."""
