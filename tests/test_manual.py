"""The manual's examples run, on the test server, and its links lead somewhere."""

import re
import shlex
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
from serving import service

import graphrec
from graphrec.cli import main
from graphrec.settings import Settings, make_settings

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
NAMES = {"hiker-2": "u17", "hiker-3": "u40", "item-005": "B0078FXHNM"}
# These start, stop or need other servers. Their own tests run them, and here they are only parsed.
PARSED_ONLY = re.compile(r"graphrec (demo|db|serve)\b|--from |--scheduler ")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.MULTILINE | re.DOTALL)


def parse(words, command=main):
    context = command.make_context("graphrec", words[1:] if command is main else words)
    if hasattr(command, "commands"):
        name = next(word for word in words if word in command.commands)
        parse(words[words.index(name) + 1 :], command.commands[name])
    return context


def curl(http, words):
    address = next(word for word in words if word.startswith("localhost"))
    body = words[words.index("--json") + 1] if "--json" in words else None
    path, headers = address[address.index("/") :], {"content-type": "application/json"}
    http.request("POST" if body else "GET", path, content=body, headers=headers).raise_for_status()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name
)
@pytest.mark.long
def test_the_examples_run(page, shop, home, cli, generated, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, catalogue = (frame.replace(NAMES) for frame in generated)
    table.to_csv("orders.csv", index=False)
    table.to_csv("ratings.txt", sep=" ", header=False, index=False)
    catalogue.to_csv("films.txt", sep="\t", header=False, index=False)
    priced = catalogue.assign(brand=[*"ab"] * 60, price=range(10, 130))
    priced.to_json("catalogue.jsonl", orient="records", lines=True)
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    if any(line.startswith("graphrec") and not PARSED_ONLY.search(line) for line in lines):
        shop.load("orders.csv", "catalogue.jsonl")
        shop.build()
    with ExitStack() as stack:
        http = None
        for line in lines:
            words = shlex.split(line, comments=True)
            if line.startswith("curl"):
                if http is None:
                    shop.load("orders.csv", "catalogue.jsonl")
                    shop.build()
                curl(http := http or stack.enter_context(service(home)), words)
            elif line.startswith("graphrec") and PARSED_ONLY.search(line):
                parse(words)
            elif line.startswith("graphrec"):
                done = cli(*words[1:])
                assert done.exit_code == 0, f"{line}\n{done.stderr}"
    connect = graphrec.connect
    monkeypatch.setattr(graphrec, "connect", lambda **given: connect(**given | {"home": home.path}))
    for code in blocks(page, "python"):
        exec(code, {"graphrec": graphrec})


def test_settings_commands_and_links_are_all_there():
    (example,) = blocks(ROOT / "docs" / "settings.md", "toml")
    assert make_settings(tomllib.loads(example)).clusters == 30
    for page, names in (("settings", Settings.model_fields), ("usage", main.commands)):
        text = PAGES[ROOT / "docs" / f"{page}.md"]
        assert [name for name in names if not re.search(rf"`{name}\b", text)] == []
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]
            assert not anchor or anchor in anchors, f"{page.name}: {file}#{anchor}"
