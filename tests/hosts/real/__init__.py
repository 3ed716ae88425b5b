"""Real hosts against a scripted model. `python3 tests/hosts/real/run.py` installs and runs them."""
