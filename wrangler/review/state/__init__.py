"""What a user has typed and paid for in a review, and what follows from it. Nothing here draws or asks."""
