"""Turn the names that a user gives into the routes that a job may take."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from wrangler.errors import UsageError, WranglerError
from wrangler.lms import local
from wrangler.lms.config import FILE_NAME, Config, load_config
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.endpoint import shorthand
from wrangler.lms.model import LanguageModel
from wrangler.task import RULES

_ADD_A_MODEL = (
    "To add a model, run pip install 'sheet-wrangler[local]', or name one, as in "
    "--models rules,ollama:MODEL or --models rules,openai:MODEL."
)
_TRUST = "To see what it allows and trust it, run `wrangle models --trust`."


@dataclass
class Ladder:
    rules: bool
    models: list[LanguageModel]
    messages: list[str] = field(default_factory=list)


def build_ladder(names: Sequence[str] | None, *, hosted_defaults: bool = True) -> Ladder:
    """The named routes, or the default ones. Loads no model and sends nothing.

    A caller that cannot ask for consent passes `hosted_defaults=False`, and gets only the hosted models
    that it names.
    """
    config = load_config()
    if names is not None:
        return _named(names, config)
    ladder = _default(config)
    if not hosted_defaults:
        for model in [model for model in ladder.models if model.host is not None]:
            ladder.models.remove(model)
            ladder.messages.append(f"{model.name} is hosted, so it is used only when named in `models`.")
        if not ladder.rules and not ladder.models:
            raise UsageError("The default ladder has only hosted models.", "Name one in `models` to use it.")
    return ladder


def known_models() -> list[LanguageModel]:
    """The default ladder's models, then the others in wrangler.toml."""
    config = load_config()
    models = _default(config).models
    taken = {model.name for model in models}
    return models + [
        HostedModel(endpoint) for name, endpoint in config.endpoints.items() if name not in taken
    ]


def _default(config: Config) -> Ladder:
    if config.ladder:
        ladder = _named(config.ladder, config)
    else:
        ladder = Ladder(True, list(local.default_models()), list(config.messages))
        if not ladder.models:
            why = "No default model fits in memory" if local.installed() else "No model is installed"
            ladder.messages.append(f"{why}, so only rules are used. {_ADD_A_MODEL}")
    if config.untrusted:
        ladder.messages.append(f"{config.untrusted} is ignored, as it is new or has changed. {_TRUST}")
    return ladder


def _named(names: Sequence[str], config: Config) -> Ladder:
    wanted = list(dict.fromkeys(name.strip() for name in names if name.strip()))
    if not wanted:
        raise UsageError("The list of models is empty.", f"Name at least one, such as {RULES}.")
    missing = [name for name in wanted if name.startswith("hf:") and not local.installed()]
    models = [_model(name, config) for name in wanted if name != RULES and name not in missing]
    ladder = Ladder(RULES in wanted, models, list(config.messages))
    if missing:
        cause = f"{', '.join(missing)} cannot run without the local extra."
        if not ladder.rules and not ladder.models:
            raise WranglerError(cause, _ADD_A_MODEL)
        ladder.messages.append(f"{cause} {_ADD_A_MODEL}")
    return ladder


def _model(name: str, config: Config) -> LanguageModel:
    if name.startswith("hf:"):
        return local.LocalModel(name)
    if endpoint := config.endpoints.get(name) or shorthand(name):
        return HostedModel(endpoint)
    choices = [RULES, "hf:REPO_OR_FOLDER", "openai:MODEL", "ollama:MODEL", *config.endpoints]
    remedy = f"Use {', '.join(choices)}, or a name from {FILE_NAME}."
    if config.untrusted:
        remedy = f"If it is in {config.untrusted}, that file is not trusted yet. {_TRUST} {remedy}"
    raise UsageError(f"There is no model named {name!r}.", remedy)
