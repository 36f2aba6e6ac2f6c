import os
import signal
import stat
import subprocess
import sys

import pytest
from sheets.kit import column_of, csv_rows, fill, outcomes_for, text_file, workbook, write

from wrangler import sheets
from wrangler.errors import UsageError, WranglerError
from wrangler.storage import atomic
from wrangler.task import Outcome

TEXT = "Raw,Clean\na,A\nb,\nc,\n"


@pytest.fixture
def path(tmp_path):
    return text_file(tmp_path, TEXT)


def prepare(path, output=None, in_place=False, force=False):
    table = sheets.open_table(path)
    [column] = table.columns(["Raw"], ["Clean"])
    return (
        column,
        list(outcomes_for(column)),
        sheets.destination(table, output, in_place=in_place, force=force),
    )


def test_the_input_is_untouched_and_no_temporary_file_is_left(path):
    assert fill(path).name == "data.wrangled.csv"
    assert path.read_text() == TEXT
    assert sorted(each.name for each in path.parent.iterdir()) == ["data.csv", "data.wrangled.csv"]


def test_a_confidence_is_never_rounded_up(path):
    column, outcomes, destination = prepare(path)
    outcomes[1:] = [Outcome("rejected", confidence=0.897), Outcome("ok", "C", confidence=0.94)]
    write(column, outcomes, destination)
    assert [row[3] for row in csv_rows(destination.path)[2:]] == ["0.89", "0.94"]


def test_later_rounds_are_numbered(path):
    second = fill(fill(path))
    assert (second.name, fill(second).name) == ("data.wrangled-2.csv", "data.wrangled-3.csv")


def test_an_output_is_replaced_only_while_it_is_as_wrangler_wrote_it(path):
    output = fill(path)
    fill(path, str.title)
    output.write_text(edited := output.read_text().replace(",B,", ",mine,"))
    with pytest.raises(WranglerError, match="--force"):
        fill(path)
    assert output.read_text() == edited
    assert csv_rows(fill(path, force=True))[2][1] == "B"


def test_corrections_stay_protected_after_a_run_in_place(path):
    output = fill(path)
    output.write_text(output.read_text().replace(",B,", ",mine,"))
    fill(output, in_place=True)
    with pytest.raises(WranglerError, match="--force"):
        fill(path)


def test_answers_typed_in_review_are_protected(path):
    column, outcomes, destination = prepare(path)
    outcomes[1] = Outcome("example", "mine")
    write(column, outcomes, destination)
    with pytest.raises(WranglerError, match="--force"):
        fill(path)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_file_saved_during_the_run_is_left_alone(path, in_place):
    column, outcomes, destination = prepare(path, in_place=in_place, force=True)
    destination.path.write_text("saved meanwhile")
    with pytest.raises(WranglerError, match="during the run"):
        write(column, outcomes, destination)
    assert destination.path.read_text() == "saved meanwhile"
    assert not list(path.parent.glob(".wrangler*"))


def test_an_input_saved_during_the_run_is_pointed_out(path):
    job = prepare(path)
    path.write_text("Raw\nnew\n")
    assert write(*job).messages == ["data.csv was saved during the run. Run again to take in its changes."]


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("is_workbook", [False, True])
def test_review_can_save_again_and_again(path, in_place, is_workbook):
    if is_workbook:
        path = workbook(path.parent, [["Raw", "Clean"], ["a", "A"], ["b"], ["c"]])
    column, outcomes, destination = prepare(path, in_place=in_place)
    write(column, outcomes, destination)
    outcomes[:] = [Outcome("example", "=replaced"), Outcome("example", ""), Outcome("ok", "", confidence=1.0)]
    write(column, outcomes, destination)
    again = column_of(destination.path)
    assert again.typed == {0: "=replaced", 1: ""}
    assert not again.layout.new


def test_a_failed_write_leaves_the_old_output(path, monkeypatch):
    before = fill(path).read_bytes()
    column, outcomes, destination = prepare(path)
    monkeypatch.setattr(column.grid, "save_all", lambda _, file: file.write(b"half") / 0)
    with pytest.raises(ZeroDivisionError):
        write(column, outcomes, destination)
    assert destination.path.read_bytes() == before
    assert not list(path.parent.glob(".wrangler*"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("data.csv", "is the input"),
        (".", "not an ordinary file"),
        ("no/out.csv", "no folder"),
        ("a.xlsx", r"\.csv"),
    ],
)
def test_a_wrong_output_is_refused_early(path, name, message):
    with pytest.raises(UsageError, match=message):
        prepare(path, path.parent / name, force=True)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and permissions")
def test_links_and_permissions_survive(path):
    path.chmod(0o600)
    (link := path.with_name("link.csv")).symlink_to(path)
    with pytest.raises(UsageError, match="is the input"):
        prepare(path, link, force=True)
    assert stat.S_IMODE(fill(path).stat().st_mode) == 0o600
    fill(link, in_place=True)
    assert link.is_symlink()
    assert csv_rows(path)[2][1] == "B"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_answer_that_cannot_be_written_is_returned(path):
    column, outcomes, destination = prepare(path)
    outcomes[2] = Outcome("ok", "x" * 10_001)
    written = write(column, outcomes, destination)
    assert written.refused == [{2: "the answer is over 10,000 characters"}]
    assert "(row 4)" in written.messages[0]


def test_a_hard_link_is_not_changed_in_place(path):
    path.with_name("link.csv").hardlink_to(path)
    with pytest.raises(UsageError, match="hard link"):
        prepare(path, in_place=True)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_file_stays_theirs_or_is_refused(path, monkeypatch):
    os.chown(path, 1234, 5678)
    fill(path, in_place=True)
    assert (path.stat().st_uid, path.stat().st_gid, csv_rows(path)[2][1]) == (1234, 5678, "B")

    def forbid(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", forbid)
    with pytest.raises(UsageError, match="owner or group"):
        prepare(path, in_place=True)
    assert list(path.parent.iterdir()) == [path]


TERMINATED = """
import os, pathlib, signal, sys, threading, time
from wrangler.storage import atomic

def save():
    with atomic.replace_file(pathlib.Path(sys.argv[1])) as draft:
        draft.write_text("half")
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(20)
"""
IN_A_THREAD = """
with atomic.tidy_termination():
    (thread := threading.Thread(target=save)).start()
    while thread.is_alive():
        thread.join(0.05)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("start", ["save()", IN_A_THREAD], ids=["main", "thread"])
def test_termination_during_a_write_leaves_no_trace(path, start):
    assert subprocess.run([sys.executable, "-c", TERMINATED + start, path]).returncode == -signal.SIGTERM
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == TEXT


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.default_int_handler])
def test_a_write_leaves_the_hosts_signal_handler(path, handler):
    before = signal.signal(signal.SIGTERM, handler)
    with atomic.replace_file(path) as draft:
        draft.write_text("new")
    assert signal.signal(signal.SIGTERM, before) == handler
    assert path.read_text() == "new"
