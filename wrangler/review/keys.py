"""The review screen's keys. Their tooltips are the help page."""

from textual.binding import Binding

from wrangler.review import panels

KEYS = [
    Binding("enter", "type", "Type", tooltip="Type this row's answer; it becomes an example"),
    Binding("n", "next", "Next", tooltip="Go to the next row most worth typing"),
    Binding("a", "accept", "Accept", tooltip="Take the best guess, for the whole group if grouped"),
    *(
        Binding(str(n + 1), f"rival({n})", show=False, tooltip=f"Take rival answer {n + 1}")
        for n in range(panels.RIVALS)
    ),
    Binding("b", "blank", show=False, tooltip="Say that the answer is empty, for the whole group if grouped"),
    Binding("u", "undo", "Undo", tooltip="Take back the last answer"),
    Binding("f", "filter", "Filter", tooltip="Show one status at a time"),
    Binding("slash", "search", show=False, tooltip="Search inputs and answers"),
    Binding("g", "group", show=False, tooltip="Group rows of the same shape, or list them again"),
    Binding(
        "left_square_bracket", "gates(0, -0.02)", show=False, tooltip="Lower the confidence that ok needs"
    ),
    Binding("right_square_bracket", "gates(0, 0.02)", show=False, tooltip="Raise it"),
    Binding(
        "left_curly_bracket",
        "gates(-0.05, 0)",
        show=False,
        tooltip="Lower the predicted success that a call needs",
    ),
    Binding("right_curly_bracket", "gates(0.05, 0)", show=False, tooltip="Raise it"),
    Binding("r", "run_models", "Run", tooltip="Run the models, after showing the estimate"),
    Binding("escape", "cancel", show=False, tooltip="Cancel the run; its answers are kept"),
    Binding("c", "spot_check", show=False, tooltip="Spot-check a random sample of ok rows"),
    Binding("s", "save", "Save", tooltip="Write the output file"),
    Binding("e", "export", show=False, tooltip="Export the examples, for --examples"),
    Binding("question_mark", "help", "Help", tooltip="Show this"),
    Binding("q", "quit", "Quit", tooltip="Quit"),
]
