"""Wrangler's words beside a version 1 mark, which does not show where a user's words end."""

import re

_REASONS = r"""same input as an example
needs (arithmetic|knowledge that is not in the row)
no (example looks like this row|rule explains the examples)
too few examples (to be sure|support the rule)
there are no examples yet
two models disagree
day and month could be either way round
another try could cost more than the estimate's bound
the (budget does not reach|run stopped before|table has no exact match for) this row
the confidence is under the threshold
the rule (and the model disagree|may fit the examples by chance)
the rule does not (apply to|fit an example like) this row
the examples (allow two answers|do not settle this row|do not show which case this row is)
the answer does not look like the examples
the comma or point could be a decimal mark or a separator
the date is incomplete or in an unusual form
the row and (its )?examples are too long for the model('s context)?
the model (was not run|is failing on this column|gave no answer|refused to answer)
the model (missed, doubled or invented a row|changed a row whose answer is known)
the model (called a tool in place of answering|stopped before it had finished)
the model used up its tokens on reasoning; raise reasoning_tokens in wrangler\.toml
the model's (answer (was cut off|did not end)|reply was (empty|not in the form asked for))
the provider's content filter withheld the answer
the reply (held the key|was not a chat completion)
the server kept failing \(.*\)
the (answer|[^:;,]{1,200}? cell) is over 10,000 characters
the [^:;,]{1,200}? cell (holds (a formula|the error \S+|a picture or linked data)|is merged with another)
this cell may not be changed
the file's encoding cannot hold the answer \(save the file as UTF-8 and run again\)
\bby (rule|[\w.-]+:\S+|[\w./-]+$)""".replace("\n", "|")

FIRST_WORDS = re.compile(
    rf"({_REASONS})( with no cached value \(open and save the file first\))?"
    "(; (best guess|not written): .*)?",
    re.DOTALL,
)
