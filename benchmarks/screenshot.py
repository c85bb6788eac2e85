"""Make docs/browser.png: the demo user's network in Neo4j Browser.

graphrec demo && python benchmarks/screenshot.py
"""

import shutil
from collections.abc import Sequence
from itertools import permutations, product
from pathlib import Path

import click
from playwright.sync_api import Locator, Page, sync_playwright

import graphrec
from graphrec.cli.demo import DEMO_HOME
from graphrec.loaders.demo_shop import generate_shop
from graphrec.server import Home

PICTURE = Path(__file__).parents[1] / "docs" / "browser.png"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTH, HEIGHT, TOP = 1280, 880, 135
HEADINGS = {
    "A user": 150,
    "trusts other users,": 440,
    "whose likes are recommended,": 790,
    "in clusters of items": 1110,
}
WRITE_HEADING = """([text, x, y]) => {
  const heading = document.body.appendChild(document.createElement("div"));
  heading.textContent = text;
  heading.style = `position: fixed; z-index: 9999; left: ${x}px; top: ${y}px; color: #1a1f29;
    transform: translateX(-50%); font: bold 21px "Open Sans", sans-serif; white-space: nowrap`;
}"""

Columns = Sequence[Sequence[str]]


@click.command()
@click.option("--output", type=click.Path(path_type=Path), default=PICTURE)
def main(output: Path) -> None:
    if not (chromium := shutil.which("chromium")):
        raise click.ClickException("This needs chromium on PATH.")
    with graphrec.connect(DEMO_HOME) as shop:
        view = shop.browse(generate_shop()[0]["user_id"].iloc[0])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.goto(view.link)
        page.get_by_test_id("password").fill(Home(DEMO_HOME).start().password)
        page.get_by_test_id("connect").click()
        page.get_by_text("Reading a network").wait_for()
        page.get_by_test_id("editor-Run").click()
        page.locator("g.node").first.wait_for()
        page.get_by_test_id("frame").first.get_by_title("Fullscreen").click()
        page.get_by_label("Collapse the node properties display").click()
        page.wait_for_timeout(2000)  # the layout settles
        page.get_by_label("zoom-to-fit").click()
        arrange(page, view.user)
        page.screenshot(path=output)


def arrange(page: Page, user: str) -> None:
    """Drag the nodes into columns by their distance from the user, and write a heading on each."""
    nodes = page.locator("g.node").evaluate_all(
        "all => all.map(({__data__: node}) => [node.id, node.labels[0], node.propertyMap.id])"
    )
    edges = page.locator("g.relationship").evaluate_all(
        "all => all.map(({__data__: edge}) => [edge.source.id, edge.target.id])"
    )
    columns = [[node for node, label, name in nodes if (label, name) == ("User", user)]]
    while following := {target for source, target in edges if source in columns[-1]}:
        columns.append(sorted(following))
    places = [node for node, _, _ in nodes]
    for column, (heading, x) in zip(untangled(columns, edges), HEADINGS.items(), strict=True):
        for row, node in enumerate(column):
            y = TOP + (HEIGHT - TOP - 20) * (row + 0.5) / len(column)
            for _ in range(2):  # a node that is partly out of sight is first held off-centre
                drag(page, page.locator("g.node").nth(places.index(node)), x, y)
        page.evaluate(WRITE_HEADING, [heading, x, TOP - 40])
    page.mouse.click(WIDTH / 8, HEIGHT - 40)  # on nothing, which ends the selection
    page.wait_for_timeout(500)


def untangled(columns: Columns, edges: list[list[str]]) -> Columns:
    """The order with the fewest crossing edges. The columns are short enough to try all."""

    def crossings(trial: Columns) -> int:
        at = {
            node: (x, (y + 0.5) / len(column))
            for x, column in enumerate(trial)
            for y, node in enumerate(column)
        }
        lines = [(*at[source], at[target][1]) for source, target in edges]
        return sum(
            # Captions sit midway, so two edges that cross there hide each other's.
            10 if abs(a + b - c - d) < 0.05 else 1
            for (x, a, b), (other_x, c, d) in permutations(lines, 2)
            if x == other_x and a < c and b > d
        )

    return min(product(*map(permutations, columns)), key=crossings)


def drag(page: Page, node: Locator, x: float, y: float) -> None:
    node.hover()  # waits until the node is still, and nothing covers it
    page.mouse.down()
    page.mouse.move(x, y, steps=8)
    page.wait_for_timeout(100)
    page.mouse.up()


if __name__ == "__main__":
    main()
