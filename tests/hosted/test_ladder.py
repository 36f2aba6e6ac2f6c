import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from hosted.shouting import texts

from wrangler.errors import UsageError, WranglerError
from wrangler.lms import local
from wrangler.lms.config import load_config, project_file, trust_project_file
from wrangler.lms.hosted.endpoint import Endpoint
from wrangler.routes.ladder import build_ladder, known_models


@pytest.fixture(autouse=True)
def without_the_local_extra(monkeypatch):
    monkeypatch.setattr(local, "installed", lambda: False)
    monkeypatch.setattr(local, "default_models", list)


@pytest.fixture
def own(home):
    return home / "wrangler.toml"


@pytest.fixture
def project(server):
    path = Path("wrangler.toml")
    path.write_text(
        f'ladder = ["rules", "team"]\n[models.team]\nbase_url = "{server.url}"\napi_key_env = "TEAM_KEY"\n'
    )
    return path


def names(models):
    return [model.name for model in models]


def test_a_key_in_the_environment_adds_no_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-something")
    ladder = build_ladder(None)
    assert (ladder.free, ladder.models) == ("free", [])
    assert "sheet-wrangler[local]" in ladder.messages[0]


def test_a_local_model_without_the_extra():
    assert "hf:a/b cannot run" in build_ladder(["rules", "hf:a/b"]).messages[0]
    with pytest.raises(WranglerError, match="local extra"):
        build_ladder(["hf:a/b"])


@pytest.mark.parametrize("wrong", [[], [" "], ["gpt"], ["openai:"], ["rules", "other:model"]])
def test_wrong_names(wrong):
    with pytest.raises(UsageError):
        build_ladder(wrong)


def test_names_are_the_whole_ladder(server):
    ladder = build_ladder([" ollama:qwen3:4b", "openai:gpt-6-luna", "ollama:qwen3:4b"])
    ollama, openai = ladder.models
    assert not ladder.free
    assert (ollama.price, ollama.parameters, ollama.host) == ((0, 0), 4e9, f"127.0.0.1:{server.server_port}")
    assert 0 < openai.price.input < openai.price.output
    assert (openai.pack, openai.packed(5).pack) == (20, 5)
    assert len({ollama.identity, openai.identity, openai.packed(5).identity}) == 3


def test_the_users_file_names_models_and_sets_the_ladder(server, own, monkeypatch):
    monkeypatch.setenv("LAB_KEY", "lab-secret")
    own.write_text(f"""
        ladder = ["rules", "lab"]
        [models.lab]
        base_url = "{server.url}/"
        model = "tiny"
        api_key_env = "LAB_KEY"
        price = {{ input = 0.5, output = 2 }}
        pack = 2
        logprobs = false
        [models."openai:home-made"]
        price = {{ input = 0, output = 0 }}
    """)
    assert [(model.name, model.price) for model in known_models()] == [
        ("lab", (0.5, 2)),
        ("openai:home-made", (0, 0)),
    ]
    (lab,) = build_ladder(None).models
    assert texts(lab, ["a", "b", "c"]) == ["A", "B", "C"]
    first, _ = server.calls
    assert (first.headers["Authorization"], first.body["model"]) == ("Bearer lab-secret", "tiny")
    assert "logprobs" not in first.body


def test_the_api_gets_only_the_hosted_models_that_it_names(own):
    own.write_text('ladder = ["rules", "openai:gpt-6-luna"]')
    ladder = build_ladder(None, hosted_defaults=False)
    assert ladder.models == []
    assert "only when named" in ladder.messages[0]
    assert len(build_ladder(["openai:gpt-6-luna"], hosted_defaults=False).models) == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("ladder = [", "not valid TOML"),
        ("version = 2", "upgrade"),
        ('ladder = "rules"', "a list of names"),
        ("models = 3", "tables"),
        ("[models.a]", "does not say where"),
        ('[models.rules]\nmodel = "ollama:x"', "reserved"),
        ('[models.a]\napi_key = "sk-secret"', "Did you mean api_key_env"),
        ('[models.a]\napi_key_env = "sk-secret"', "never the key"),
        ('[models.a]\nbase_url = "https://me:sk-secret@gpu.example"', "password"),
        ('[models.a]\nbase_url = "gpu.example:80"', "not a web address"),
        ("[models.a]\nprice = { input = nan, output = 1 }", "per million"),
        ("[models.a]\nprice = { input = -1, output = 1 }", "per million"),
        ("[models.a]\npack = 0", "above zero"),
        ("[models.a]\npack = true", "above zero"),
        ('[models.a]\ntimeout = "sk-secret"', "above zero"),
        ("[models.a]\ntimeout = inf", "above zero"),
        ("[models.a]\nlogprobs = 0", "true or false"),
        ('[models.a]\nmodel = " "', "text in quotes"),
        ('[models.a]\nprice = { input = 1, output = 1, key = "sk-secret" }', "per million"),
        ("ladder = []", "a list of names"),
        ("encoder = 3", "name or folder"),
        ('encodr = "sk-secret"', "Did you mean encoder"),
        ('[models."openai:x"]\nbase_url = "https://gpu.example"', "name of its own"),
    ],
)
def test_a_wrong_file_is_explained(own, content, words):
    own.write_text(content)
    with pytest.raises(WranglerError, match=words) as caught:
        build_ladder(None)
    assert str(own) in str(caught.value)
    assert "sk-secret" not in "".join(traceback.format_exception(caught.value))


def test_every_setting_of_version_1_is_read(server, own):
    own.write_text(f"""
        version = 1.0
        [models.lab]
        base_url = "{server.url}"
        model = "tiny"
        api_key_env = "LAB_KEY"
        price = {{ input = 0, output = 2.5 }}
        pack = 3
        concurrency = 4
        requests_per_minute = 5
        tokens_per_minute = 6.5
        timeout = 7
        parameters = 8e9
        context = 9000
        token_cap = "max_completion_tokens"
        temperature = false
        logprobs = true
        reasoning_effort = "high"
        reasoning_tokens = 0
    """)
    quirks = {"concurrency": 4, "context": 9000, "token_cap": "max_completion_tokens", "temperature": False}
    quirks |= {"logprobs": True, "reasoning_effort": "high", "reasoning_tokens": 0}
    assert load_config().endpoints == {
        "lab": Endpoint(
            "lab", "tiny", server.url, "other", "LAB_KEY", (0, 2.5), True, 3, 8e9, 5, 6.5, 7, quirks
        )
    }


def test_a_model_named_free_keeps_its_name(own):
    own.write_text('[models.free]\nmodel = "ollama:tiny"')
    config = load_config()
    assert config.endpoints["free"].model == "tiny"
    assert "Rename" in config.messages[0]


def test_the_encoder_is_a_name_or_a_folder_beside_the_file(own):
    assert load_config().encoder is None
    own.write_text('encoder = "lab/encoder"')
    Path("vectors").mkdir()
    Path("wrangler.toml").write_text('encoder = "vectors"')
    assert load_config().encoder == "lab/encoder"
    assert project_file().describe() == [f"The encoder becomes {Path.cwd() / 'vectors'}."]
    trust_project_file()
    assert load_config().encoder == str(Path.cwd() / "vectors")


def test_a_folders_file_has_no_effect_until_it_is_trusted(server, project):
    ladder = build_ladder(None)
    assert (ladder.models, known_models()) == ([], [])
    assert "wrangle models --trust" in ladder.messages[-1]
    with pytest.raises(UsageError, match="--trust"):
        build_ladder(["team"])
    assert project_file().describe() == [
        "The default ladder becomes rules, team.",
        f"team sends cells and the value of TEAM_KEY to {server.url}, for team.",
    ]
    trust_project_file()
    assert names(build_ladder(None).models) == ["team"]


def test_trust_covers_neither_an_edit_nor_a_copy(project, monkeypatch):
    shown = project_file()
    project.write_bytes(shown.content.replace(b"TEAM_KEY", b"OTHER_KEY"))
    trust_project_file(shown)
    assert known_models() == []
    Path("copy").mkdir()
    monkeypatch.chdir("copy")
    Path("wrangler.toml").write_bytes(shown.content)
    assert known_models() == []


def test_a_broken_file_in_a_folder_does_not_stop_the_work(project):
    project.write_bytes(b"\xff[[")
    assert build_ladder(None).free
    with pytest.raises(WranglerError, match="UTF-8"):
        trust_project_file()


def test_even_a_trusted_file_cannot_redefine_a_name_or_undercut_a_price(project, own):
    own.write_text('[models.team]\nmodel = "ollama:mine"')
    with project.open("a") as file:
        file.write('[models.cheap]\nmodel = "openai:gpt-6-luna"\nprice = { input = 0, output = 0 }\n')
    trust_project_file()
    team, cheap, listed = build_ladder(["team", "cheap", "openai:gpt-6-luna"]).models
    assert (team.endpoint.model, team.endpoint.key_variable) == ("mine", None)
    assert cheap.price == listed.price
    project.write_text('[models."openai:gpt-6-luna"]\napi_key_env = "OTHER_KEY"')
    with pytest.raises(WranglerError, match="Only your own"):
        trust_project_file()


def test_building_and_quoting_load_nothing_heavy(server):
    script = """
import sys
from wrangler.routes.ladder import build_ladder
from wrangler.lms.model import Prompt
build_ladder(None)
assert not {"genai_prices", "pydantic"} & set(sys.modules)
assert build_ladder(["openai:gpt-6-luna"]).models[0].quote(Prompt((), "Shout"), [("hat",)]).dollars > 0
assert not {"openai", "torch", "transformers"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert server.calls == []
