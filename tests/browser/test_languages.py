from playwright.sync_api import expect

RECORD_CANVAS_LANGUAGES = """() => {
  const { fillText } = CanvasRenderingContext2D.prototype;
  window.canvasLanguages = new Set();
  CanvasRenderingContext2D.prototype.fillText = function (...parameters) {
    canvasLanguages.add(this.lang);
    fillText.apply(this, parameters);
  };
}"""


def test_language_is_per_session(open_url, server_url):
    traditional = open_url(server_url, locale="zh-TW")
    simplified = open_url(f"{server_url}/?lang=zh-Hans", locale="zh-TW")
    traditional.open_page("比較")
    simplified.open_page("对比")
    expect(traditional.get_text("價值迭代").first).to_be_visible()
    expect(simplified.get_text("值迭代").first).to_be_visible()


def test_menu_changes_page_link_and_canvas(open_app, open_url):
    app = open_app("S.G")
    app.click_cell(0, 1)
    world = app.read_link().world
    app.select_option("Language", "繁體中文")
    assert app.read_link().world == world
    app.page.evaluate(RECORD_CANVAS_LANGUAGES)
    app.press_button("分享")
    assert app.download_file("圖片").startswith(b"\x89PNG")
    assert app.page.evaluate("[...canvasLanguages]") == ["zh-Hant"]
    expect(open_url(app.page.evaluate("location.href")).get_button("復原")).to_be_visible()


def test_language_change_keeps_chart_and_updates_timeline(open_app):
    app = open_app(frame=3)
    app.page.locator(".charts select").select_option(label="Change and true error")
    languages = ("繁體中文", "掃描", "誤差"), ("简体中文", "扫描", "误差")
    for label, expected, chart_title in languages:
        app.page.get_by_test_id("language").select_option(label=label)
        expect(app.page.get_by_test_id("frame-label")).to_contain_text(expected)
        expect(app.page.locator(".charts .title")).to_contain_text(chart_title)
