from playwright.sync_api import expect

RECORD_CANVAS_LANGUAGES = """() => {
  const { fillText } = CanvasRenderingContext2D.prototype;
  window.canvasLanguages = new Set();
  CanvasRenderingContext2D.prototype.fillText = function (...parameters) {
    canvasLanguages.add(this.lang);
    fillText.apply(this, parameters);
  };
}"""


def test_two_users_of_one_server_each_have_their_language(open_url, server_url):
    traditional = open_url(server_url, locale="zh-TW")
    simplified = open_url(f"{server_url}/?lang=zh-Hans", locale="zh-TW")
    traditional.open_page("比較")
    simplified.open_page("对比")
    expect(traditional.get_text("價值迭代").first).to_be_visible()
    expect(simplified.get_text("扫描次数").first).to_be_visible()


def test_the_menu_changes_the_page_the_link_and_the_canvas(open_app, open_url):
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
