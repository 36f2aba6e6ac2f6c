"""Turn the names that a user gives into the routes that a job may take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from wrangler.assessor.assessor import Assessor
from wrangler.assessor.calibration import placed
from wrangler.errors import UsageError, WranglerError
from wrangler.learners import lists
from wrangler.learners.lists.encoder import DEFAULT, kept_encoder
from wrangler.lms import local
from wrangler.lms.config import FILE_NAME, Config, load_config
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.endpoint import shorthand
from wrangler.lms.model import LanguageModel
from wrangler.lms.route import ModelRung
from wrangler.routes.free import free_rungs
from wrangler.routes.protocol import Rung
from wrangler.task import FREE, RULES

_ADD_A_MODEL = (
    "To add a model, run pip install 'sheet-wrangler[local]', or name one, as in "
    "--models free,ollama:MODEL or --models free,openai:MODEL."
)
_TRUST = "To see what it allows and trust it, run `wrangle models --trust`."


@dataclass
class Ladder:
    free: str | None
    """`FREE`, `RULES`, or None if only models are named."""
    models: list[LanguageModel]
    messages: list[str] = field(default_factory=list)
    encoder: str | None = None

    @property
    def names(self) -> list[str]:
        return [*filter(None, [self.free]), *(model.name for model in self.models)]

    def rungs(self, assessor: Assessor) -> list[Rung]:
        """Even unnamed, the rules advise: they say how hard a row is, and bear out a model's answer."""
        free = free_rungs(kept_encoder(self.encoder or DEFAULT))
        if self.free != FREE:
            free = [replace(rung, advises=not self.free) for rung in free if rung.name == RULES]
        return [*free, *(ModelRung(*placed(model, assessor), lists.suggested) for model in self.models)]

    def keep(self, is_allowed: Callable[[LanguageModel], bool], why: str) -> Ladder:
        left_out = [f"{model.name} {why}" for model in self.models if not is_allowed(model)]
        kept = replace(self, models=list(filter(is_allowed, self.models)), messages=self.messages + left_out)
        if not kept.names:
            raise UsageError(f"No route is left: {' '.join(left_out)}", "Name one in `models` to use it.")
        return kept


def build_ladder(names: Sequence[str] | None, *, hosted_defaults: bool = True) -> Ladder:
    """The named routes, or the default ones. Loads no model and sends nothing.

    A caller that cannot ask for consent passes `hosted_defaults=False`, and gets only the hosted models
    that it names.
    """
    config = load_config()
    if names is not None:
        return _named(names, config)
    ladder = _default(config)
    if hosted_defaults:
        return ladder
    return ladder.keep(
        lambda model: model.host is None, "is hosted, so it is used only when named in `models`."
    )


def recipe_ladder(names: Sequence[str], *, may_ask: bool = True) -> Ladder:
    """The routes that a recipe names, less those that mean nothing on this machine.

    A recipe may be a stranger's, so a caller that cannot ask gets no model that sends or downloads.
    """
    config, known, messages = load_config(), [], []
    for name in names:
        try:
            known += _named([name], config).names
        except WranglerError as error:
            messages.append(f"The recipe's {name} is left out. {error.cause}")
    ladder = _named(known or [FREE], config)
    ladder = replace(ladder, messages=ladder.messages + messages)
    if may_ask:
        return ladder
    why = "would send cells or be downloaded, so it is used only when named in `models`."
    return ladder.keep(lambda model: model.host is None and model.download_bytes == 0, why)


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
        ladder = Ladder(FREE, list(local.default_models()), list(config.messages), config.encoder)
        if not ladder.models:
            why = "No default model fits in memory" if local.installed() else "No model is installed"
            ladder.messages.append(f"{why}, so only the free routes are used. {_ADD_A_MODEL}")
    if config.untrusted:
        ladder.messages.append(f"{config.untrusted} is ignored, as it is new or has changed. {_TRUST}")
    return ladder


def _named(names: Sequence[str], config: Config) -> Ladder:
    wanted = list(dict.fromkeys(name.strip() for name in names if name.strip()))
    if not wanted:
        raise UsageError("The list of models is empty.", f"Name at least one, such as {FREE}.")
    missing = [name for name in wanted if name.startswith("hf:") and not local.installed()]
    free = [name for name in (FREE, RULES) if name in wanted and name not in config.endpoints]
    models = [_model(name, config) for name in wanted if name not in (*free, *missing)]
    ladder = Ladder(next(iter(free), None), models, list(config.messages), config.encoder)
    if missing:
        cause = f"{', '.join(missing)} cannot run without the local extra."
        if not ladder.names:
            raise WranglerError(cause, _ADD_A_MODEL)
        ladder.messages.append(f"{cause} {_ADD_A_MODEL}")
    return ladder


def _model(name: str, config: Config) -> LanguageModel:
    if name.startswith("hf:"):
        return local.LocalModel(name)
    if endpoint := config.endpoints.get(name) or shorthand(name):
        return HostedModel(endpoint)
    choices = [FREE, RULES, "hf:REPO_OR_FOLDER", "openai:MODEL", "ollama:MODEL", *config.endpoints]
    remedy = f"Use {', '.join(choices)}, or a name from {FILE_NAME}."
    if config.untrusted:
        remedy = f"If it is in {config.untrusted}, that file is not trusted yet. {_TRUST} {remedy}"
    raise UsageError(f"There is no model named {name!r}.", remedy)
