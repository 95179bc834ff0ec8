"""The example notebook in a real JupyterLab."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT
from tests.browser.jupyter_server import run_all_cells, run_jupyterlab


@pytest.fixture
def notebook_url(tmp_path):
    shutil.copy(ROOT / "examples" / "homework.ipynb", tmp_path)
    with run_jupyterlab(tmp_path) as get_url:
        yield get_url("homework.ipynb")


def click_cell(board, row, column):
    x, y, size = map(float, board.get_attribute("data-grid").split(","))
    board.click(position={"x": x + (column + 0.5) * size, "y": y + (row + 0.5) * size})


def test_example_notebook_runs(browser, notebook_url):
    with browser.new_page(
        viewport={"width": 1400, "height": 1000}, reduced_motion="reduce"
    ) as page:
        page.goto(notebook_url)
        run_all_cells(page)
        playground, own = page.locator(".gridsweep").first, page.locator(".gridsweep").nth(1)
        expect(own).to_contain_text("the largest error is 0.976")
        outputs = page.locator(".jp-OutputArea-output")
        expect(outputs.locator("img[src^='data:image/svg']:visible")).to_have_count(1)
        expect(outputs.filter(has_text="discounted_reward")).to_have_count(1)

        board = playground.get_by_test_id("board")
        board.scroll_into_view_if_needed()
        expect(playground.locator(".plot .main-svg").first).to_be_visible()
        expect(board).to_have_attribute("data-step", "32")
        click_cell(board, 0, 3)
        expect(playground).to_contain_text("Three routes, edited")
        expect(playground).to_have_attribute("data-busy", "false")
        expect(board).to_have_attribute("data-status", "full")
        page.keyboard.press("Home")
        page.keyboard.press("1")  # JupyterLab's key for a heading
        page.keyboard.press("PageDown")
        expect(board).to_have_attribute("data-step", "1")
        expect(page.locator(".jp-CodeCell")).to_have_count(7)

        editor = page.locator(".jp-CodeCell .cm-content").nth(2)
        editor.click()
        page.keyboard.press("End")
        page.keyboard.insert_text("; playground.gamma = 0.25")
        page.keyboard.press("Control+Enter")
        expect(outputs.get_by_text("...H...").locator("visible=true")).to_have_count(1)
        expect(playground.get_by_role("textbox", name="γ").first).to_have_value("0.25")
        expect(page.locator(".gridsweep-preview:visible")).to_have_count(0)
        chart, frame = own.locator(".plot").bounding_box(), own.bounding_box()
        assert chart["y"] + chart["height"] <= frame["y"] + frame["height"]

        page.evaluate(
            "jupyterapp.commands.execute('apputils:change-theme', { theme: 'JupyterLab Dark' })"
        )
        expect(page.locator(".gridsweep.dark")).to_have_count(2)

        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        for _ in ("after the restart", "after reopening"):
            expect(page.locator(".gridsweep:visible")).to_have_count(0)
            previews = page.locator(".gridsweep-preview:visible")
            expect(previews).to_have_count(2)
            expect(previews.first).to_contain_text("Run its cell again")
            expect(previews.first.locator("pre")).to_contain_text("...H...")
            page.reload()
        expect(page.get_by_text("model not found").first).to_be_attached()
        expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)
