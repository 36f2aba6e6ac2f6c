"""Predicts, before any call, which route will get a row right; and after it, whether it did."""
