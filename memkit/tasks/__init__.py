"""A small task graph in git. One file a task, so two branches that add tasks never conflict."""
