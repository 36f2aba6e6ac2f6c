"""The rows most worth typing."""

import pandas as pd
from columns import people

import wrangler


def asked(frame):
    ranks = wrangler.preview(frame, "Raw", "Clean", models="free")["ask"].dropna().sort_values()
    assert ranks.tolist() == list(range(1, len(ranks) + 1))
    return ranks.index.tolist()


def test_each_kind_of_doubt_is_asked_about_and_answering_ends_it():
    truth = {f"{n * 7} kg": str(n * 7000) for n in range(1, 60)}
    truth |= {f"{n * 3} g": str(n * 3) for n in range(1, 30)}
    frame = pd.DataFrame({"Raw": list(truth), "Clean": [*list(truth.values())[:5], *[None] * 83]})
    assert frame["Raw"][asked(frame)[0]].endswith(" g")
    while rows := asked(frame)[:3]:
        frame.loc[rows, "Clean"] = frame["Raw"][rows].map(truth)
    assert frame["Clean"].count() < 44
    assert wrangler.transform(frame, "Raw", "Clean", models="free")["value"].tolist() == list(truth.values())


def test_questions_are_spread_over_a_sorted_column():
    table = people(400).sort_values("Name", ignore_index=True)
    frame = pd.DataFrame({"Raw": table["Name"], "Clean": ["x1", "b7", "q4", *[None] * 397]})
    assert {row // 100 for row in asked(frame)} == {0, 1, 2, 3}


def test_the_first_questions_cover_the_large_families_of_rows_before_any_odd_one():
    towns = [f"north {a}{b}ford" for a in "bcdfg" for b in "aeiou"]
    ships = [f"lucky {a}{b}ship" for a in "hjklm" for b in "aeiou"]
    odd = ["zzqxw vvwwqqxx", "pqpqp qzqzqzqz", "wxwxw yxyxyxyx"]
    raw = ["amber tide", "misty morn", "olive tree", *odd, *towns, *ships]
    frame = pd.DataFrame({"Raw": raw, "Clean": ["x1", "b7", "q4", *[None] * 53]})
    assert {raw[row].split()[0] for row in asked(frame)[:2]} == {"north", "lucky"}
