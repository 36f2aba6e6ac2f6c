"""The words for each reason that a rule gives. A template is formatted with the reason's facts."""

PHRASES = {
    "rule": "by rule",
    "rule_silent": "the rule does not apply to this row; type its answer",
    "rule_risk": "{0}",
    "rule_rivals": "the examples allow both {0} and {1}; type the right one",
    "rule_day_or_month": "day and month could be either way round, giving {0} or {1}; type the right one",
    "rule_swapped": "every example has {0}, and this row has {1}; type one row like it",
    "rule_lost": "every example has {0}, and this row does not; type one row like it",
    "rule_apart": "the answer is next to {0} in every example, and not in this row; type one row like it",
    "rule_new": "this row has {0}, which no example has; type one row like it",
    "rule_count": "this row has {0} {1} than any example; type one row like it",
    "rule_size": "this row has a {0} number than any example; type one row like it",
    "rule_edge": "the answer stands in a different place than in any example; type one row like it",
    "rule_layout": "no example has the same number of words or marks as this row; type one row like it",
    "rule_contradicted": "the rule does not fit the example {0}, which is like this row; type one more",
    "rule_which_case": "the examples do not show which case this row is; type one row like it",
    "rule_odd_answer": "the answer is not laid out like the examples, such as {0}; check this row",
    "rule_exceptions": "the rule for such rows fits only {0} of the {1} examples; type more, or check them",
    "rule_weak": "too few examples support the rule; type more",
}
