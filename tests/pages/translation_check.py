"""Finds English text in a payload that should be Chinese."""

import re

NAMES = re.compile(
    r"gridsweep|Gymnasium|FrozenLake|Python|Sutton|Barto|Russell|Norvig|English|SARSA|Dyna|Softmax"
    r"|MDP\.from_table|MDP|DQN|^more$|SVG|PNG|CSV|HTML|LaTeX|max|\{\w+\}|</?sup>"
    r"|Escape|Tab|npm|Node\.js|pip|UTF-8"
)
SHOWN_KEYS = {
    *("text", "label", "help", "title", "group", "description", "header", "rows", "lines"),
    *("caption", "captions", "stepCaption", "actionNames", "placeholder", "terms", "note", "notes"),
    *(
        "rules",
        "labels",
        "subtitle",
        "neighborCaption",
        "connector",
        "definition",
        "linkLabel",
        "result",
    ),
}


def list_shown_texts(node, is_shown=False):
    if isinstance(node, str):
        yield from [node] if is_shown else []
    elif isinstance(node, list | tuple):
        is_token = len(node) == 2 and isinstance(node[1], str) and is_shown == "tokens"
        for item in node[:1] if is_token else node:  # an inspector's token is a text and a role
            if not isinstance(item, int | float):  # most items, and a call for each is slow
                yield from list_shown_texts(item, is_shown)
    elif isinstance(node, dict) and node.get("kind") == "math":
        yield from re.findall(r"\\text\{(.*?)\}", node["text"])
    elif isinstance(node, dict) and node.get("kind") not in ("code", "document"):
        is_chart = "figure" in node or node.get("type") == "scatter"
        for key, value in node.items():
            is_text = key in SHOWN_KEYS or (key == "name" and is_chart)
            if key != "event":
                yield from list_shown_texts(
                    value, "tokens" if key in ("terms", "title", "neighborCaption") else is_text
                )


def check_translated(driver):
    texts = [*list_shown_texts(driver.payload), *driver.payload["strings"]["content"].values()]
    texts = [NAMES.sub("", re.sub(r"\$\$.+?\$\$|\$[^$]+\$", "", text)) for text in texts]
    english = [text for text in texts if re.search("[A-Za-z]{3}", text)]
    assert not english, english
    return driver


def check_both_scripts(driver):
    """Leaves the driver in English, with its results."""
    for language in ("zh-Hant", "zh-Hans"):
        check_translated(driver.send_event("set_language", value=language))
    driver.send_event("set_language", value="en")
