"""Real hosts against a scripted model. `run.py` installs and runs them."""
