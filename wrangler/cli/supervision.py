"""The user's side of a run at the terminal: questions before calls, and a progress bar during them."""

from collections.abc import Sequence

from rich.progress import TaskID

from wrangler import display
from wrangler.cli.terminal import ask, can_ask, progress_bar, tell
from wrangler.engine import consent
from wrangler.engine.run import Progress
from wrangler.errors import WranglerError
from wrangler.routes.protocol import Leg

_REMEDIES = {
    "download": "Pass --yes to agree, or leave the model out with --models.",
    "send": "Pass --yes or --budget to agree.",
    "wait": "Pass --yes to agree, or see --dry-run for quicker ways.",
}


class Supervisor:
    def __init__(self, yes: bool, budget: float | None) -> None:
        self._yes, self._capped = yes, budget is not None
        self._bar = progress_bar()
        self._lines: dict[str, TaskID] = {}

    def __enter__(self) -> Supervisor:
        return self

    def __exit__(self, *_: object) -> None:
        self.pause()

    def pause(self) -> None:
        self._bar.stop()

    def consent(self, legs: Sequence[Leg]) -> list[str]:
        """A model that is not to be downloaded is done without; any other no stops the run."""
        self._bar.stop()
        for request in consent.requests(legs):
            if request.kind == "optional download" and not self._yes and not can_ask():
                tell(f"{request.facts} It is left out; pass --yes to fetch it, and more rows may be filled.")
                return request.models
            tell(request.facts)
            if self._yes or (self._capped and request.kind == "send"):
                continue
            if not ask(request.question, _REMEDIES.get(request.kind, "")):
                if request.kind.endswith("download"):
                    return request.models
                raise WranglerError(
                    "Stopped at your word.", "Use --dry-run to weigh other models and thresholds."
                )
        return []

    def require(self, legs: Sequence[Leg]) -> None:
        if declined := self.consent(legs):
            raise WranglerError(f"{', '.join(declined)} was not downloaded.", "Name a model that you have.")

    def watch(self, progress: Progress) -> None:
        self._bar.start()
        if (key := progress.model) not in self._lines:
            self._lines[key] = self._bar.add_task(
                display.printable(display.short_name(progress.model)), total=progress.rows
            )
        self._bar.update(self._lines[key], completed=progress.done, total=progress.rows)
