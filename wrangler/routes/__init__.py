"""The protocol that every route follows, the free methods, and the ladder that a user names."""
