import sys

import pytest

from gridsweep.hosts.runtime.download import download_file
from gridsweep.hosts.site.build import build_site


def test_download_rejects_wrong_digest(tmp_path):
    command = [sys.executable, "-c", "open('package.tgz', 'w').close()"]
    with pytest.raises(ValueError, match=r"package\.tgz has SHA-256 e3b0c442.*; expected 00"):
        download_file(command, tmp_path / "download", "00")


def test_build_refuses_unrelated_output_directory(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ValueError, match="is not empty"):
        build_site(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("option", "name", "text", "expected"),
    [
        ("worlds", "cliff.toml", 'map = "SG"', "name of a built-in world"),
        ("worlds", "own.toml", 'gamma = 2\nmap = "SG"', r"own\.toml: .*gamma"),
        ("lessons", "own.toml", "title = 1", r"In the lesson own\.toml"),
    ],
)
def test_build_error_names_course_file(tmp_path, option, name, text, expected):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=expected):
        build_site(tmp_path / "site", **{option: tmp_path})
    assert not (tmp_path / "site").exists()
