"""Fitting and evaluating the assessor. Nothing here runs when a column is filled."""
