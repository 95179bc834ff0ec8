from itertools import product

import pytest
from streamlit import config, net_util
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from gridsweep.hosts.streamlit.routes import is_request_allowed

HOSTS = ["localhost:8501", "A.course.example.", "course.example", "[::1]:80", "a@localhost", ""]
ORIGINS = [None, "null", "http://localhost:3000", "http://127.0.0.1", "http://192.0.2.1:80"]
ORIGINS += ["https://course.example", "http://[::1]:80", "http://[::1]", "https://other.example"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"server.enableCORS": False},
        {"server.allowedHosts": ["*"]},
        {"server.allowedHosts": ["*.course.example", "localhost", "::1", "c*"]},
        {"server.corsAllowedOrigins": ["https://course.example:8443"]},
    ],
)
def test_origin_check_matches_streamlit(options, monkeypatch):
    for name in ("get_internal_ip", "get_external_ip"):  # these would use the network
        monkeypatch.setattr(net_util, name, lambda: "192.0.2.1")
    for name, value in options.items():
        monkeypatch.setattr(config.get_config_options()[name], "_get_val_func", lambda v=value: v)
    for host, origin in product(HOSTS, ORIGINS):
        expected = _is_origin_allowed(origin, host)
        assert is_request_allowed(host, origin, "192.0.2.1") == expected, (host, origin)
