"""Writing and changing entries."""
