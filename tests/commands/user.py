"""What a user has and does: tables, edits in a spreadsheet, and an endpoint that knows every answer."""

import csv
import hashlib
import shutil
from contextlib import contextmanager
from pathlib import Path
from random import Random

import openpyxl
import pytest

FILES = Path(__file__).parent / "files"
JOB = ["--from", "Raw", "--to", "Clean"]
BY_RULES = [*JOB, "--models", "rules"]
MODEL = "openai:gpt-6-luna"
# Low, so that no test depends on how sure the assessor is of a model that is never wrong.
ASKING = ["--models", f"rules,{MODEL}", "--min-confidence", "0.5", "--min-success", "0"]
BY_MODEL = [*JOB, *ASKING]
KINDS = pytest.mark.parametrize("kind", ["csv", "xlsx"])


def made_up(seed, syllables=4):
    random = Random(hashlib.sha256(str(seed).encode()).digest())
    return "".join(random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(syllables))


def known(text):
    """What the endpoint answers. Nothing in the row gives it away."""
    return made_up(f"answer to {text}", 3).title()


def riddles(count=32, typed=20):
    texts = [made_up(n) for n in range(count)]
    return [["Raw", "Clean"], *([text, known(text) if n < typed else ""] for n, text in enumerate(texts))]


def people(count=40, start=0):
    return [
        (made_up(n, 2 + n % 2).title(), made_up(-n - 1, 2 + n % 3).title())
        for n in range(start, start + count)
    ]


def surnames(count=40, typed=8, start=0):
    rows = [
        [f"{first} {last}", last if n < typed else ""] for n, (first, last) in enumerate(people(count, start))
    ]
    return [["Raw", "Clean"], *rows]


def invoices(count=40, typed=8, start=0):
    numbers = [str(1000 + 137 * n % 8999) for n in range(start, start + count)]
    return [["Raw", "Clean"], *([f"INV-{each}", each * (n < typed)] for n, each in enumerate(numbers))]


def save(name, rows, change=lambda sheet: None):
    path = Path(name)
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        change(book.active)
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return path


def table(name):
    if Path(name).suffix == ".xlsx":
        rows = openpyxl.load_workbook(name).worksheets[0].values
        return [["" if cell is None else cell for cell in row] for row in rows]
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def column(name, header="Clean"):
    headers, *rows = table(name)
    return [row[headers.index(header)] for row in rows]


def answers(name, header="Clean"):
    return dict(zip(column(name, "Raw"), column(name, header), strict=True))


@contextmanager
def editing(name):
    """Yields the data rows, and saves them under the same header."""
    headers, *rows = table(name)
    yield rows
    save(name, [headers, *rows])


def copied(name):
    return Path(shutil.copyfile(FILES / name, Path(name).name))


def asked(server):
    """The inputs that were sent since the last look."""
    found = {text for call in server.calls for text in call.rows}
    server.calls.clear()
    return found
