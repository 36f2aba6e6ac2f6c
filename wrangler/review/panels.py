"""The words beside the grid."""

from collections.abc import Sequence

from rich.text import Text

from wrangler import display
from wrangler.reasons import reason_in
from wrangler.sitting import STATES, Sitting, Survey
from wrangler.task import BLANK

RIVALS = 3


def about_row(survey: Survey, rows: Sequence[int]) -> Text:
    if not rows:
        return Text("No row matches.")
    row, inputs = rows[0], survey.job.inputs
    guess, rule = survey.guess(row), survey.assessment.rule
    lines = [("Input", " | ".join(inputs[row])), ("Why", reason_in(survey.rows[row].note))]
    lines += [("a Answer", guess or BLANK)] if guess is not None else []
    lines += [(f"{n + 1} Rival", rival or BLANK) for n, rival in enumerate(survey.rivals(row)[:RIVALS])]
    lines += [("Rule", rule.words if rule else "none found")]
    alike = [cells for cells in dict.fromkeys(inputs[other] for other in rows[:50]) if cells != inputs[row]]
    return _labelled(lines + [("Alike", " | ".join(cells)) for cells in alike[:3]])


def about_column(survey: Survey, sitting: Sitting) -> Text:
    gates, coming = sitting.settings, survey.to_come.quote
    price = f"{display.dollars(coming.dollars)}, {display.duration(coming.seconds)}"
    return _labelled(
        [
            ("Rows", ", ".join(f"{survey.counts[name]:,} {name}" for name in STATES if survey.counts[name])),
            ("Expected errors", f"{survey.expected_errors:,.1f}"),
            ("Gates", f"success {gates.min_success:.2f}, confidence {gates.min_confidence:.2f}"),
            (
                "Cost",
                f"{display.dollars(sitting.spent)}; to come {price}",
            ),
            (
                "Routes",
                ", ".join(
                    f"{display.short_name(name)} {count:,}" for name, count in survey.routes.most_common()
                ),
            ),
        ]
    ) + Text(
        "\n".join(
            [
                "",
                *display.histogram(
                    (row.predicted for row in survey.rows if row.predicted is not None), 4, 20
                ),
            ]
        )
    )


def _labelled(lines: list[tuple[str, str]]) -> Text:
    return Text("\n").join(
        Text.assemble((f"{label}: ", "bold"), display.printable(text, 300)) for label, text in lines if text
    )
