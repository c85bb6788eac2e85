"""Settings and locales that must not end in a traceback."""

import os
import subprocess
import sys

import pytest
from shops import failure


@pytest.mark.parametrize(
    "text",
    [
        "depth = " + "[" * 5000 + "]" * 5000,
        "depth = " + "[" * 300 + "]" * 300,
        "a." * 900 + "a = 1",
    ],
    ids=["past the parser", "arrays", "dotted keys"],
)
def test_deeply_nested_settings_are_refused(cli, tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    assert "depth" in failure(cli("build", "--set", "depth=" + "[" * 5000 + "]" * 5000))
    (tmp_path / "graphrec.toml").write_text(text)
    assert "graphrec.toml is not valid TOML: it is nested" in failure(cli("build"))


@pytest.mark.parametrize(
    ("format", "expected"), [("csv", "é帽".encode()), ("table", b"\xe9\\u5e3d")]
)
def test_text_that_the_locale_lacks_is_written(home, shop, generated, format, expected):
    shop.load(generated[0][:5])
    words = ["query", "RETURN 'é帽' AS name", "--home", home.path, "--format", format]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    said = subprocess.check_output([sys.executable, "-m", "graphrec", *words], env=environment)
    assert said.split() == [b"name", expected]
