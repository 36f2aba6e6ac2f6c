"""Terms that need outside knowledge, which is loaded only when the examples point to it."""
