"""The files for containers, as far as they can be tried without an engine."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from serving import service

ROOT = Path(__file__).parents[1]


def test_compose_pins_the_release_that_a_home_runs():
    lock = (ROOT / "graphrec" / "server" / "jars.lock").read_text()
    (release,) = re.findall(r"^org\.neo4j:neo4j:(\S+)", lock, re.MULTILINE)
    assert f"image: neo4j:{release}\n" in (ROOT / "docker-compose.yml").read_text()


@pytest.mark.long
def test_the_health_check_passes_once_there_is_a_build(shop, home, generated):
    (command,) = re.findall(r'CMD (\["python".*)', (ROOT / "Dockerfile").read_text())

    def check():
        with service(home) as http:
            words = json.loads(command.replace("8000", str(http.base_url.port)))
            return subprocess.run([sys.executable, *words[1:]], capture_output=True, check=False)

    shop.load(*generated)
    unbuilt = check()
    assert (unbuilt.returncode, unbuilt.stderr) == (1, b"")
    shop.build("popular")
    assert check().returncode == 0
