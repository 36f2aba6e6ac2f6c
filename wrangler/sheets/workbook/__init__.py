"""Workbooks: cells are spliced into one sheet's XML, and every other part is copied."""
