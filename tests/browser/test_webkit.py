from tests.browser import webkit


def test_painting_routes_and_program(server_url):
    with webkit.launch_webkit() as browser:
        webkit.check_painting(browser, f"{server_url}/")
        webkit.check_program(browser, f"{server_url}/")
