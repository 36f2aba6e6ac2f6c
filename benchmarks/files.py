"""The whole command on large files, beside pandas or beside itself on a smaller file."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

_EXAMPLES = 5
_FIRST_NAMES = ["ada", "bram", "cora", "dev", "elsa", "finn", "gita", "hugo", "milo", "noor"]
_CITIES = ["Lisbon", "Oslo", "Nairobi", "Lima", "Osaka", "Perth", "Quebec"]
_STRING_LINKS = {
    "[Content_Types].xml": '<Override PartName="/xl/sharedStrings.xml"'
    ' ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/>',
    "xl/_rels/workbook.xml.rels": '<Relationship Id="strings" Target="sharedStrings.xml"'
    ' Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"/>',
}
_PANDAS = """
import sys, pandas
frame = pandas.read_excel(sys.argv[1])
frame["User"] = frame["Email"].str.split("@").str[0]
frame.to_excel(sys.argv[2], index=False)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def measure() -> list[tuple[str, str, str]]:
    """Rows of (work, measured, peer or target)."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [
            _beside_pandas(folder, 100_000, 10, "; target 5 times, under 500 MB"),
            _beside_a_tenth(folder, 1_000_000),
            _beside_pandas(folder, 2_000, 500, ""),
        ]


def _beside_pandas(folder: Path, height: int, width: int, target: str) -> tuple[str, str, str]:
    path = folder / f"{height}x{width}.xlsx"
    write_workbook(path, height, width)
    ours = _wrangle(path, height)
    peer = _run([sys.executable, "-c", _PANDAS, str(path), str(folder / "pandas.xlsx")])
    faster = f"{ours}: {peer.seconds / ours.seconds:.1f} times faster"
    return f"{height:,} × {width} workbook", faster, f"pandas {peer}{target}"


def _beside_a_tenth(folder: Path, height: int) -> tuple[str, str, str]:
    runs = []
    for size in (height // 10, height):
        path = folder / f"{size}.csv"
        write_csv(path, size, 10)
        runs.append(_wrangle(path, size))
    small, large = runs
    longer = f"{large}: {large.seconds / small.seconds:.1f} times as long"
    return (
        f"{height:,}-row CSV",
        longer,
        f"{height // 10:,} rows {small}; target at most 11 times, under 2 GB",
    )


def _wrangle(path: Path, height: int) -> Run:
    """Time a run with an empty journal, once the assessor is fitted, and check that it filled the column."""
    home = path.with_name(f"home-{path.name}")
    environment = os.environ | {"WRANGLER_HOME": str(home)}
    command = [sys.executable, "-c", "from wrangler.cli import main; main()", "transform"]
    options = ["--from", "Email", "--to", "User"]
    write_csv(warm_up := path.with_name("warm-up.csv"), 20, 10)
    _run([*command, str(warm_up), *options, "--dry-run"], environment)
    run = _run([*command, str(path), *options], environment)
    filled = _count_ok(path.with_suffix(f".wrangled{path.suffix}"))
    if filled < 0.99 * height:
        raise RuntimeError(f"Only {filled:,} rows of {path.name} were filled.")
    return run


def _count_ok(path: Path) -> int:
    """Reads by the line, because a child's peak memory starts from that of this process."""
    if path.suffix == ".csv":
        with path.open("rb") as file:
            return sum(b",ok," in line for line in file)
    with zipfile.ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as file:
        return sum(line.count(b"<t>ok</t>") for line in file)


def _run(command: list[str], environment: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            raise RuntimeError(log.read().decode(errors="replace"))
    return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def _rows(height: int, width: int) -> Iterator[list[str | float]]:
    """Distinct addresses, the column to fill, and then text and numbers in turn."""
    draw = random.Random(0)
    yield ["Email", "User", *(f"Field {number}" for number in range(3, width + 1))]
    for number in range(height):
        user = f"{draw.choice(_FIRST_NAMES)}.{number * 7919 % 1_000_003}"
        row: list[str | float] = [f"{user}@{draw.choice(_CITIES).lower()}.example"]
        row.append(user if number < _EXAMPLES else "")
        while len(row) < width:
            row += [
                draw.choice(_CITIES),
                draw.randrange(10**6),
                f"order {number}",
                draw.randrange(10**5) / 100,
            ]
        yield row[:width]


def write_csv(path: Path, height: int, width: int) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(_rows(height, width))


def write_workbook(path: Path, height: int, width: int) -> None:
    """Write the cells as Excel does, with shared strings, into an empty workbook from openpyxl."""
    namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    letters = [get_column_letter(number + 1) for number in range(width)]
    strings: dict[str, int] = {}

    def cell(place: str, value: str | float) -> str:
        if isinstance(value, str):
            return (
                f'<c r="{place}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>' if value else ""
            )
        return f'<c r="{place}"><v>{value}</v></c>'

    Workbook().save(empty := path.with_name("empty.xlsx"))
    with zipfile.ZipFile(empty) as parts, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f'<worksheet xmlns="{namespace}"><sheetData>'.encode())
            for number, row in enumerate(_rows(height, width), 1):
                cells = "".join(
                    cell(f"{letter}{number}", value) for letter, value in zip(letters, row, strict=True)
                )
                sheet.write(f'<row r="{number}">{cells}</row>\n'.encode())
            sheet.write(b"</sheetData></worksheet>")
        items = "".join(f"<si><t>{escape(text)}</t></si>" for text in strings)
        book.writestr("xl/sharedStrings.xml", f'<sst xmlns="{namespace}">{items}</sst>')
        for name in parts.namelist():
            if name not in book.namelist():
                xml = parts.read(name).decode()
                if name in _STRING_LINKS and "sharedStrings" not in xml:
                    before, _, end_tag = xml.rpartition("</")
                    xml = f"{before}{_STRING_LINKS[name]}</{end_tag}"
                book.writestr(name, xml)


if __name__ == "__main__":
    for line in measure():
        print(" | ".join(line))
