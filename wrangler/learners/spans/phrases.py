"""The words for this method's reasons, to be formatted with their facts."""

PHRASES = {
    "span_rival": "the answer may be '{0}' or '{1}'; type this row to settle it",
    "span_or_blank": "the answer may be '{0}' or blank; type this row to settle it",
    "span_unlike": "nothing in this row is much like the examples' answers; type its answer, or (blank)",
    "span_new_context": "no example's answer stands in a place like that of '{0}'; type a row like this one",
    "span_record": "extracting got only {0} of {1} known rows right; type more rows",
    "span_few": "too few rows are typed to be sure which part is the answer; type more rows",
    "span_layout": "'{0}' cannot be written the way the examples are; type this row",
    "span_respelled": "a typed row writes '{0}' another way; type this row to settle it",
    "span_altered": "'{0}' has a sign or word beside it that no example has; type this row",
    "span_unlisted": "'{0}' is not among the choices; pick one, or add it to the list",
    "span_after": "stands after '{0}'",
    "span_before": "stands before '{0}'",
    "span_starts": "stands at the start of the cell",
    "span_ends": "stands at the end of the cell",
    "span_kind": "is a known {0}, like the examples' answers",
    "span_seen": "is the answer of another row",
    "span_shape": "looks like the examples' answers",
    "span_absent": "nothing in this row is like the examples' answers",
}
