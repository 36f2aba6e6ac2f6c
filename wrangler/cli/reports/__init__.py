"""What the job commands print, as tables or as JSON."""
