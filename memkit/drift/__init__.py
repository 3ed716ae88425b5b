"""What the code has lost since an entry was written."""
