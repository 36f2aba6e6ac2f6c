"""What tokens cost: the user's word, or else the list prices that genai-prices ships."""

from typing import NamedTuple

from wrangler.lms.hosted.endpoint import Endpoint


class Usage(NamedTuple):
    """Tokens of one request. `input` includes those read from and written to the provider's cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Tariff(NamedTuple):
    """Dollars per million tokens of each kind."""

    input: float = 0.0
    output: float = 0.0
    cache_read: float = 0.0
    cache_write: float = 0.0

    def dollars(self, usage: Usage) -> float:
        plain = usage._replace(input=max(0, usage.input - usage.cache_read - usage.cache_write))
        return sum(tokens * rate for tokens, rate in zip(plain, self, strict=True)) / 1e6

    def most_dollars(self, usage: Usage) -> float:
        """The cost if all input is billed at its dearest rate."""
        return (usage.input * max(self.input, self.cache_write) + usage.output * self.output) / 1e6


FREE = Tariff()


def tariff_of(endpoint: Endpoint) -> Tariff | None:
    if endpoint.price is None:
        if endpoint.provider == "ollama":
            return FREE if endpoint.on_loopback and not endpoint.relay else None
        return _listed(endpoint)
    stated = Tariff(*endpoint.price, endpoint.price.input, endpoint.price.input)
    listed = None if endpoint.may_undercut else _listed(endpoint)
    return listed if listed and (stated.input < listed.input or stated.output < listed.output) else stated


def _listed(endpoint: Endpoint) -> Tariff | None:
    import genai_prices

    def rates(**provider: str) -> Tariff | None:
        try:
            found = genai_prices.calc_price(genai_prices.Usage(), endpoint.model, **provider)  # type: ignore[call-overload]
        except LookupError:
            return None
        stated = (getattr(found.model_price, f"{kind}_mtok", None) for kind in Tariff._fields)
        # Our requests are far below the sizes at which dearer tiers begin.
        plain, output, read, write = (getattr(rate, "base", rate) for rate in stated)
        if not plain or not output:
            return None
        return Tariff(float(plain), float(output), float(read or plain), float(write or plain))

    listed = rates(provider_api_url=endpoint.base_url)
    if listed is None and endpoint.provider == "openai":
        # OPENAI_BASE_URL may be a gateway in front of OpenAI's own models.
        return rates(provider_id="openai")
    return listed
