"""Checks of the Code page that every host must pass."""

from playwright.sync_api import expect

from gridsweep.viewmodel.code.assignments import load_assignments
from gridsweep.viewmodel.registry import ALGORITHMS

ASSIGNMENTS = load_assignments()
LOAD_TIMEOUT_MS = 240_000  # the app may first have to download Python


def wait_for_runtime(app):
    selector = '.code-status[data-state="ready"]'
    app.page.wait_for_selector(selector, state="attached", timeout=LOAD_TIMEOUT_MS)


def enter_code(app, source):
    app.page.locator(".cm-content").focus()
    app.page.keyboard.press("Control+A")
    app.page.keyboard.insert_text(source)


def run_program(app, source, expected_verdict):
    """`expected_verdict` must differ from the verdict on screen."""
    if source:
        enter_code(app, source)
    app.page.keyboard.press("Control+Enter")
    expect(app.page.get_by_test_id("verdict")).to_contain_text(expected_verdict)
    expect(app.page.locator(".results.stale")).to_have_count(0)
    app.wait_until_idle()


def check_assignments(app):
    for name, assignment in ASSIGNMENTS.items():
        app.select_option("Assignment", ALGORITHMS[name].label)
        run_program(app, None, "still has a gap")
        expect(app.page.locator(".cm-line.marked")).to_contain_text("= ...")
        run_program(app, assignment.solution, "Your program is right")
        expect(app.page.get_by_role("option", name=f"{ALGORITHMS[name].label} ✓")).to_be_attached()


def check_faulty_programs(app):
    """On the assignment q_learning."""
    solution, marked = ASSIGNMENTS["q_learning"].solution, app.page.locator(".cm-line.marked")
    run_program(app, solution.replace("Q[s2].max()", "Q[s2, a]"), "Your target uses Q(s′, a)")
    expect(marked).to_contain_text("Q[s, a] +=")
    expect(app.page.get_by_test_id("frame-label")).to_contain_text("Episode 1, step")
    run_program(app, "print('<b>text</b>')\nx = 1 / 0", "ZeroDivisionError")
    expect(app.page.locator("pre")).to_have_text("<b>text</b>")
    expect(marked).to_have_text("x = 1 / 0")
    for source, expected in (  # each is raised inside a library
        ("import random\nrandom.choice([])", "IndexError"),
        ("import numpy\nnumpy.argmax([])", "argmax of an empty sequence"),
        ("def q_learning(env, *_):\n    env.reset(); env.step(4)", "action must be"),
    ):
        run_program(app, source, expected)
        expect(marked).to_have_text(source.splitlines()[1])
    run_program(app, "x = 1\ndef f(:", "SyntaxError")
    expect(marked).to_have_text("def f(:")
    run_program(app, "while True:\n    pass", "It does not end")
    # np.empty writes nothing, so the time does not depend on how fast the machine maps pages.
    run_program(app, "import numpy as np\nx = [np.empty(10**7) for _ in range(7)]", "than 500 MB")

    wait_for_runtime(app)
    enter_code(app, "sum(iter(int, 1))")  # a loop that no line of Python is part of
    app.page.keyboard.press("Control+Enter")
    app.get_button("Stop").click()
    expect(app.page.get_by_test_id("verdict")).to_contain_text("You stopped the program")
    run_program(app, solution, "Your program is right")
