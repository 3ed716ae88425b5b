"""The gates on the working tree, the index and commits, and the review of a branch."""
