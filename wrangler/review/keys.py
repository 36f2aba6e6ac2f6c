"""The review screen's keys. Their tooltips are the help page."""

from textual.binding import Binding

from wrangler.review.panels import RIVALS


def _hidden(key: str, action: str, tooltip: str = "", shown_as: str | None = None) -> Binding:
    return Binding(key, action, show=False, key_display=shown_as, tooltip=tooltip)


KEYS = [
    Binding("space", "ask", "Ask me", tooltip="Answer the rows most worth typing, one at a time"),
    Binding("enter", "type", "Type", tooltip="Type this row's answer; it becomes an example"),
    _hidden("n", "next", "Go to the next row most worth typing"),
    Binding("a", "accept", "Accept", tooltip="Take the best guess, for the whole group if grouped"),
    _hidden("1", "rival(0)", "Take one of the other likely answers", f"1-{RIVALS}"),
    *(_hidden(str(n + 1), f"rival({n})") for n in range(1, RIVALS)),
    _hidden("b", "blank", "Say that the answer is empty, for the whole group if grouped"),
    Binding("u", "undo", "Undo", tooltip="Take back the last answer"),
    Binding("t", "switch", "Target", tooltip="Go to the next column to fill"),
    _hidden("f", "filter", "Show one status at a time"),
    _hidden("slash", "search", "Search inputs and answers"),
    _hidden("g", "group", "Group rows of the same shape, or list them again"),
    _hidden(
        "left_square_bracket", "thresholds(0, -0.02)", "Lower or raise the confidence that ok needs", "[ ]"
    ),
    _hidden("right_square_bracket", "thresholds(0, 0.02)"),
    _hidden(
        "left_curly_bracket", "thresholds(-0.05, 0)", "Lower or raise the chance that a call needs", "{ }"
    ),
    _hidden("right_curly_bracket", "thresholds(0.05, 0)"),
    Binding("r", "run_models", "Run", tooltip="Run the models, after showing the estimate"),
    _hidden("escape", "cancel", "Cancel the run; its answers are kept"),
    _hidden("c", "spot_check", "Spot-check a random sample of ok rows"),
    Binding("s", "save", "Save", tooltip="Write the output file"),
    _hidden("p", "save_recipe", "Save a recipe, for `wrangle apply`"),
    _hidden("e", "export", "Export the examples, for --examples"),
    Binding("question_mark", "help", "Help"),
    Binding("q", "quit", "Quit", tooltip="Quit"),
]
