"""The only git caller, the only locked writer, settings, errors and text."""
