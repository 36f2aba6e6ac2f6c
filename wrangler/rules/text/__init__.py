"""Terms that copy and rewrite text."""
