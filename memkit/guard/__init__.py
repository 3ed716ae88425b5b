"""Secrets and injected instructions: the rules, the scanners, and the screen that applies them."""
