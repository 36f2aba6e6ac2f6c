"""Terms that read, compute and write numbers."""
