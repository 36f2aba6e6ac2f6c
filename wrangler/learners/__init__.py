"""Free methods that are fitted on the column in front of them."""
