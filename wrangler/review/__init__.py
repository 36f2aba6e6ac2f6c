"""The full-screen view. `state/` holds the work; the other files show it on Textual and take keys."""
