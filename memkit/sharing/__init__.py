"""Copying another repository's store into this one, and keeping the copy up to date."""
