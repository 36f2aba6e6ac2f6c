"""What to tell the user when a fault ends the job."""

from wrangler.errors import WranglerError
from wrangler.lms.hosted.endpoint import Endpoint
from wrangler.lms.hosted.replies import Fault, Kind

_LATER = "Run the same command later; answers so far are kept."
_WORDS = {
    Kind.KEY: ("{host} did not accept the key for {name}", "Set {variable} to a valid key."),
    Kind.FORBIDDEN: ("{host} does not let you use {name}", "Check that the key in {variable} has access."),
    Kind.QUOTA: (
        "The quota or credit for {name} at {host} is used up",
        "Add credit or raise the limit, then run the same command; answers so far are kept.",
    ),
    Kind.NOT_FOUND: (
        "{host} has no model named {model}",
        "Check the name against the provider's list, and that {url} is the base URL.",
    ),
    Kind.MOVED: (
        "{host} redirects {name} to another address, where nothing was sent",
        "If you trust that address, give it as the base URL.",
    ),
    Kind.BUSY: (
        "{host} is limiting the rate of {name}",
        f"{_LATER} You can also set requests_per_minute in wrangler.toml.",
    ),
    Kind.SLOW: ("{host} took too long to answer for {name}", "Raise timeout or lower pack in wrangler.toml."),
    Kind.UNREACHABLE: (
        "{host} cannot be reached for {name}",
        "Check that a server is running at {url}, and any proxy that you have set.",
    ),
    Kind.REFUSED: (
        "{host} refused the request for {name}",
        "Check your account there, and the model's settings in wrangler.toml; answers so far are kept.",
    ),
    Kind.UNUSABLE: (
        "{name} keeps giving replies with no usable answer",
        "Choose another model, or check its settings in wrangler.toml; answers so far are kept.",
    ),
}
_OLLAMA_REMEDIES = {
    Kind.NOT_FOUND: "Download it with `ollama pull {model}`.",
    Kind.UNREACHABLE: "Start it with `ollama serve`, or set OLLAMA_HOST.",
}


def explain(fault: Fault, endpoint: Endpoint) -> WranglerError:
    cause, remedy = _WORDS.get(fault.kind, ("{host} keeps failing for {name}", _LATER))
    if endpoint.provider == "ollama":
        remedy = _OLLAMA_REMEDIES.get(fault.kind, remedy)
    facts = {
        "host": endpoint.host,
        "name": endpoint.name,
        "model": endpoint.model,
        "url": endpoint.base_url,
        "variable": endpoint.key_variable or "the variable named by api_key_env in wrangler.toml",
    }
    # A complaint about a key tends to quote it.
    detail = "" if fault.kind is Kind.KEY else f" ({fault.detail})"
    return WranglerError(f"{cause.format_map(facts)}{detail}.", remedy.format_map(facts))
