"""Two to four methods on one world, with one timeline and one colour scale."""

import streamlit as st

from ui import comparison, controls, layout, methods, picture, run_charts, words, world_menu
from ui.board import Board, gamma_slider
from ui.progress import Progress
from ui.remarks import obstacle
from ui.scene import current

scene = current()
board, page = Board(scene, "compare"), layout.board_and_side(0.62)
with page.side:
    menu_bar, progress = layout.bar(), Progress("Working…")

runs = comparison.contenders(scene)
names, results = comparison.names(runs), comparison.results(scene, runs, progress)
version = "-".join(str(result.serial) for result in results)
with page.main:
    board.show(
        version,
        lambda: picture.of_runs(results, names),
        None if any(map(methods.learns, runs)) else scene.settings,
        sliders=[gamma_slider(scene.settings.gamma)],
    )

with page.bar:
    world_menu.world_bar(scene)
    words.say(scene.world.about, "quiet")
with menu_bar:
    comparison.menus(scene, runs)

planners = [
    pair for pair in zip(names, results, strict=True) if not methods.learns(pair[1].settings)
]
learners = [pair for pair in zip(names, results, strict=True) if methods.learns(pair[1].settings)]
with page.side:
    with st.container():
        controls.refusal(scene)
        if text := scene.remember("obstacle", version, lambda: obstacle(results[0])):
            words.say(text, "warning")
    with st.container():
        if planners:
            comparison.planner_table(planners)
            run_charts.errors(results, names).show("errors", short=bool(learners))
    with st.container():
        if learners:
            comparison.learner_table(learners)
            chart = scene.remember(
                "experience", version, lambda: run_charts.experience(results, names, progress)
            )
            chart.show("experience", short=bool(planners))
progress.clear()
