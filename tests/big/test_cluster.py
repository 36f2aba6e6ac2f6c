"""On a scheduler and two real worker processes on loopback. Only the workers have the model's key."""

import csv
import json
import os
import signal
import socket
import sys
import threading
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import pytest
from big.mail import addresses, host, shouting
from distributed import LocalCluster
from hosted.scripted_server import ScriptedServer, error

import wrangler
from wrangler.cli.supervision import Supervisor

THINGS = [f"hat {number}" for number in range(400)]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    variables = {
        "WRANGLER_HOME": str(tmp_path_factory.mktemp("workers")),
        "MINE_KEY": "only-on-the-workers",
        "HF_HUB_OFFLINE": "1",
    }
    with LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        env=variables,
        memory_limit=0,
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with cluster.get_client() as client:
        client.wait_for_workers(2)
        yield client


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def shout(wrangle, home, server, shrink):
    """Apply a model's recipe to a file that has each input twice. Returns the report and the rows."""

    def run(*options, things=THINGS, **settings):
        shrink(100)
        Path("in.csv").write_text(
            "Id,Thing\n" + "".join(f"{n},{text}\n" for n, text in enumerate(things * 2))
        )
        recipe = shouting(Path("loud.json"), home, server, **settings)
        ran = wrangle("apply", recipe, "in.csv", "-o", "out.csv", "--json", "--workers", 1, *options)
        with (
            Path("out.csv").open(newline="") if Path("out.csv").exists() else Path(os.devnull).open() as file
        ):
            return ran, list(csv.DictReader(file))

    return run


def sent(server):
    return [row for call in server.calls for row in call.rows if row.startswith("hat")]


def test_a_cluster_fits_once_a_worker_and_writes_what_one_machine_does(
    wrangle, shrink, recipe, cluster, client
):
    def kits():
        from wrangler.big import kit

        return kit._unpacked.cache_info().misses

    before = client.run(kits)
    Path("in.csv").write_text("Mail\n" + "\n".join(addresses(500)))
    wrangle("apply", recipe, "in.csv", "-o", "home.csv")
    shrink()
    ran = wrangle(
        "apply", recipe, "in.csv", "-o", "away.csv", "--scheduler", cluster.scheduler_address, "--yes"
    )
    assert ran.code == 0 and "go to the Dask cluster" in ran.err
    assert Path("away.csv").read_bytes() == Path("home.csv").read_bytes()
    assert max(count - before[worker] for worker, count in client.run(kits).items()) == 1


def test_nothing_reaches_the_cluster_before_a_yes(shout, server, cluster):
    tasks = cluster.scheduler.n_tasks
    ran, rows = shout("--scheduler", cluster.scheduler_address)
    assert ran.code == 1 and "--yes" in ran.err
    assert not rows and not server.calls and cluster.scheduler.n_tasks == tasks


def test_each_input_is_paid_once_after_one_estimate_with_the_workers_key(shout, server, cluster, monkeypatch):
    ran, rows = shout("--scheduler", cluster.scheduler_address, "--yes", api_key_env="MINE_KEY")
    assert [row["Loud"] for row in rows] == [text.upper() for text in THINGS * 2]
    assert sorted(sent(server)) == sorted(THINGS)
    assert ran.err.count("and the examples go to") == ran.err.count("400 rows and the examples") == 1
    assert {call.headers["Authorization"] for call in server.calls} == {"Bearer only-on-the-workers"}
    assert json.loads(ran.out)["dollars"] == pytest.approx(server.billed())
    monkeypatch.setenv("MINE_KEY", "at-home")
    assert shout("--yes", api_key_env="MINE_KEY")[1] == rows


def test_a_workbook_sends_only_what_the_models_are_asked(wrangle, home, server, cluster):
    pd.DataFrame({"Thing": THINGS[:30]}).to_excel("in.xlsx", index=False)
    recipe = shouting(Path("loud.json"), home, server, api_key_env="MINE_KEY")
    ran = wrangle("apply", recipe, "in.xlsx", "--scheduler", cluster.scheduler_address, "--yes")
    assert ran.code == 0 and "30 inputs and the recipe go" in ran.err, ran.err
    assert pd.read_excel("in.wrangled.xlsx")["Loud"].tolist() == [text.upper() for text in THINGS[:30]]


def test_the_workers_share_the_rate_limit(shout, server, cluster):
    """Each of the two has half, so neither may send twice within 0.1 s."""
    shout("--scheduler", cluster.scheduler_address, "--yes", things=THINGS[:200], requests_per_minute=1200)
    times = sorted(call.received for call in server.calls)
    assert len(times) >= 10 and times[-1] - times[0] >= 0.1 * (len(times) / 2 - 2)


def test_one_machine_keeps_one_budget_over_all_its_tasks(shout, server, monkeypatch):
    monkeypatch.setattr("wrangler.big.asking._AT_HOME", 50)
    ran, rows = shout("--budget", 6000)
    assert ran.code == 1 and {row["Loud status"] for row in rows} == {"ok", "rejected"}
    assert json.loads(ran.out)["dollars"] == pytest.approx(server.billed()) and server.billed() <= 6000


def test_transform_pays_for_its_sample_and_the_rest_once(wrangle, home, server, shrink, monkeypatch):
    shrink(100)
    monkeypatch.setattr("wrangler.big.sample.INPUTS", 60)
    shouting(Path("unused.json"), home, server)
    Path("in.csv").write_text(
        "Thing,Loud\n" + "\n".join([*THINGS[:200], "oak,OAK", "tin cup,TIN CUP", "pen,PEN"])
    )
    gates = ("--min-confidence", 0, "--min-success", 0)
    ran = wrangle(
        "transform",
        "in.csv",
        "--from",
        "Thing",
        "--to",
        "Loud",
        "--models",
        "mine",
        *gates,
        "--yes",
        "--json",
        "--workers",
        1,
    )
    assert pd.read_csv("in.wrangled.csv")["Loud"][:200].tolist() == [text.upper() for text in THINGS[:200]]
    assert sorted(sent(server)) == sorted(THINGS[:200])
    assert json.loads(ran.out)["dollars"] == pytest.approx(server.billed())


def test_a_stop_keeps_what_was_answered_and_sends_no_more(shout, server, monkeypatch):
    monkeypatch.setattr("wrangler.big.asking._AT_HOME", 80)
    server.script = lambda call: error(401) if len(sent(server)) > 100 else None
    ran, rows = shout("--yes")
    done = [row["Loud"] == row["Thing"].upper() for row in rows]
    assert ran.code == 1 and len(rows) == 800 and 0 < sum(done) < 800
    assert all(
        is_done or "the run stopped" in row["Loud note"] for is_done, row in zip(done, rows, strict=True)
    )


@pytest.mark.parametrize("where", ["threads", "cluster"])
def test_a_dask_frame_gives_the_same_lazily(recipe, request, tmp_path, where):
    mails = addresses(300)
    frame = pd.DataFrame({"Id": range(300), "Mail": [*mails[:-1], None], "Host": ["kept", *[None] * 299]})
    loaded = wrangler.load(recipe)
    scheduler = request.getfixturevalue("client") if where == "cluster" else where
    lazy = loaded.apply(dd.from_pandas(frame, npartitions=5))
    assert isinstance(lazy, dd.DataFrame) and lazy.columns.equals(loaded.apply(frame).columns)
    pd.testing.assert_frame_equal(result := lazy.compute(scheduler=scheduler), loaded.apply(frame))
    assert result["value"].fillna(result["guess"])[:3].tolist() == ["kept", *map(host, mails[1:3])]
    lazy.to_parquet(tmp_path / "hosts", compute_kwargs={"scheduler": scheduler})
    assert pd.read_parquet(tmp_path / "hosts")["status"].tolist() == result["status"].tolist()


def test_midnight_reads_alike_in_every_partition_of_several_targets():
    moments = pd.Series(pd.date_range("2024-01-01", periods=24, freq="37h")).where(
        lambda own: own.index < 23, "2024-05-05"
    )
    frame = pd.DataFrame(
        {"At": moments, "Hour": moments.dt.strftime("%H")[:12], "Year": moments.dt.year[:12]}
    )
    fitted = wrangler.fit(frame, "At", ["Hour", "Year"], models="rules", reject=False)
    lazy = fitted.apply(dd.from_pandas(frame, chunksize=23))
    pd.testing.assert_frame_equal(result := lazy.compute(), fitted.apply(frame))
    assert result["Hour", "value"][23] == "00"


@pytest.mark.parametrize("where", ["threads", "cluster"])
def test_a_dask_frame_has_one_budget(tmp_path, home, server, request, where):
    scheduler = request.getfixturevalue("client") if where == "cluster" else where
    loaded = wrangler.load(shouting(tmp_path / "loud.json", home, server))
    frame = dd.from_pandas(pd.DataFrame({"Thing": THINGS}), npartitions=8)
    with pytest.raises(wrangler.UsageError, match="only when named"):
        loaded.apply(frame)
    lazy = loaded.apply(frame, models="mine", budget=6000)
    assert not server.calls
    assert {"ok", "rejected"} == set(lazy.compute(scheduler=scheduler)["status"])
    assert 0 < server.billed() <= 6000


def test_without_dask_the_extra_is_named(wrangle, recipe, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "sheet-wrangler[big]" in wrangle("apply", recipe, "in.csv", "--scheduler", "127.0.0.1:0").err


def test_no_scheduler_is_one_clear_error(wrangle, recipe, monkeypatch):
    monkeypatch.setattr("wrangler.big.workers._CONNECTING_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ran = wrangle("apply", recipe, "in.csv", "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert ran.code == 1 and "No Dask scheduler answers" in ran.err


@pytest.fixture
def kill(cluster, client):
    """The first call kills a worker process, a busy one if there is any."""
    processes, once = client.run(os.getpid), threading.Lock()

    def kill():
        if once.acquire(blocking=False):
            workers = dict(cluster.scheduler.workers)
            os.kill(processes[max(workers, key=lambda each: len(workers[each].processing))], signal.SIGKILL)

    yield kill
    assert once.locked()


def test_a_task_that_is_run_again_stays_within_the_budget(shout, server, cluster, kill):
    server.script = lambda call: kill() if server.billed() > 3000 else None
    ran, rows = shout("--scheduler", cluster.scheduler_address, "--budget", 8000)
    assert [(row["Id"], row["Thing"]) for row in rows] == [
        (str(n), text) for n, text in enumerate(THINGS * 2)
    ]
    assert all(row["Loud"] == row["Thing"].upper() or "budget" in row["Loud note"] for row in rows)
    assert 3000 < server.billed() <= json.loads(ran.out)["dollars"] <= 8000


def test_a_worker_killed_halfway_loses_and_doubles_no_row(
    wrangle, shrink, recipe, cluster, kill, monkeypatch
):
    shrink(50)
    mails = addresses(1500)
    Path("in.csv").write_text("Mail\n" + "\n".join(mails))
    monkeypatch.setattr(Supervisor, "watch", lambda _, progress: progress.done > 700 and kill())
    options = ("--scheduler", cluster.scheduler_address, "--yes", "--no-reject", "--flags", "none")
    assert wrangle("apply", recipe, "in.csv", *options).code == 0
    assert Path("in.wrangled.csv").read_text().split() == [
        "Mail,Host",
        *(f"{each},{host(each)}" for each in mails),
    ]
