"""Prediction at run time: evidence and track records in, the chance that an answer is right out."""
