"""The words for this package's reasons."""

PHRASES = {
    "closest_choice": "closest to '{0}'",
    "like_a_row": "like the typed row '{0}'",
    "like_two_rows": "like the typed rows '{0}' and '{1}'",
    "no_choice_fits": "no choice fits it well; type its answer, or add the missing choice to the list",
    "new_answer": "it may need an answer that no example has; type its answer, or give the list of choices",
    "two_choices": "it could be '{0}' or '{1}'; type the right one",
    "choice_not_typed": "it is closest to '{0}', which no typed row has yet; type its answer",
    "few_alike": "too few typed rows like it say '{0}'; type its answer",
}
