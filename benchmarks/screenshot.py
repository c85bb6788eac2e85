"""Make docs/console.png: a customer's page in the console, on the demo shop.

graphrec demo && python benchmarks/screenshot.py
"""

import shutil
import subprocess
import sys
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from graphrec.cli.demo import DEMO_HOME

PICTURE = Path(__file__).parents[1] / "docs" / "console.png"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTH, HEIGHT = 1240, 915


@click.command()
@click.option("--output", type=click.Path(path_type=Path), default=PICTURE)
@click.option("--user", default="hiker-1")
def main(output: Path, user: str) -> None:
    if not (chromium := shutil.which("chromium")):
        raise click.ClickException("This needs chromium on PATH.")
    command = [sys.executable, "-m", "graphrec", "serve", "--home", str(DEMO_HOME), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
        try:
            said = (line.split()[-1] for line in service.stderr if line.startswith("Serving on "))
            if (address := next(said, None)) is None:
                raise click.ClickException("The demo cannot be served. Run `graphrec demo` first.")
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
                size = {"width": WIDTH, "height": HEIGHT}
                page = browser.new_page(viewport=size, device_scale_factor=1.5)
                page.goto(f"{address}/console/user?id={user}")
                page.locator(".picture").wait_for()
                page.screenshot(path=output)
        finally:
            service.terminate()


if __name__ == "__main__":
    main()
