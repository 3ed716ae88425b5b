"""Findings, reviews and figures, put into words."""
