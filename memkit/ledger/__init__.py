"""The entry format: reading it forgivingly, and changing it without disturbing other bytes."""
