"""The few strings that the board composes itself. It fills in their placeholders."""

from ..messages import N_, translate_text

_STRINGS = {
    "play": N_("Play"),
    "pause": N_("Pause"),
    "stepBack": N_("Step back"),
    "stepForward": N_("Step forward"),
    "previousImprovement": N_("Previous improvement"),
    "nextImprovement": N_("Next improvement"),
    "timeline": N_("Timeline"),
    "speed": N_("Speed"),
    "automatic": N_("Auto"),
    "more": N_("More"),
    "moreCharts": N_("More curves"),
    "brush": N_("Brush"),
    "preview": N_("Preview"),
    "videoFailed": N_("The video was not saved, since this computer was too busy to encode it."),
    "link": N_("Link to this screen"),
    "copied": N_("The link is copied."),
    "copyFailed": N_("The browser did not allow copying. Copy the selected link yourself."),
    "chartFailed": N_("The chart could not be loaded."),
    "offline": N_("There is no connection. Your edits are kept, and will be sent when it returns."),
    "increase": N_("Increase {name}"),
    "decrease": N_("Decrease {name}"),
    "exactValue": N_("{name}, exact value"),
    "position": N_("row {row}, column {column}"),
    "gridworld": N_("{height} by {width} gridworld"),
    "route": N_("The route ends at {position}, in step {count}"),
    "row": N_("Row {row}: {cells}"),
    "unknown": N_("no value"),
    "start": N_("start"),
    "wall": N_("wall"),
    "hole": N_("hole"),
    "goal": N_("goal"),
    "jump": N_("jump"),
    "ice": N_("ice"),
    "dry": N_("never slips"),
    "wallRight": N_("thin wall on the right"),
    "wallBelow": N_("thin wall below"),
    "drawThinWall": N_("Draw a thin wall"),
    "eraseThinWall": N_("Erase this thin wall"),
    "borderKeys": N_("W, A, S and D paint its borders."),
    "editor": N_("Python code. Press Escape and then Tab to leave the editor."),
    "editorFailed": N_("The editor could not be loaded. Check the connection."),
    "runtimeDownloading": N_("Downloading Python, which happens only once…"),
    "runtimeLoading": N_("Python is loading. You can already write."),
    "runtimeFailed": N_("Python could not be loaded. Check the connection."),
    "runtimeNeedsNode": N_(
        "This page downloads Python with npm, which is missing. Install Node.js on the computer "
        "that runs gridsweep, and try again."
    ),
    "runtimeNeedsNetwork": N_(
        "Python could not be downloaded. The computer that runs gridsweep needs the internet once, "
        "and pip. Its terminal shows the cause."
    ),
    "retry": N_("Try again"),
    "fileRefused": N_("{name} is not a Python file of at most {limit} characters, in UTF-8."),
}


def build_strings() -> dict[str, str]:
    return {key: translate_text(message) for key, message in _STRINGS.items()}
