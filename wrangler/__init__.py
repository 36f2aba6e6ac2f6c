"""Fill a column from a few examples, and know which cells to trust."""
