"""What Wrangler keeps between runs, and the one way that it writes a file."""
