"""Terms that read, move and write dates and times."""
