"""The README and the manual name only pages, commands, options, calls and settings that exist."""

import ast
import inspect
import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

import engagecut
from engagecut.cli.app import build
from engagecut.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PROGRAM = get_command(build())

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def sections(page, level="#+"):
    """The text under each heading, by its anchor."""
    _, *parts = re.split(rf"^{level} (.+)$", prose(page), flags=re.MULTILINE)
    anchors = (re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in parts[::2])
    return dict(zip(anchors, parts[1::2], strict=True))


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def code(page):
    """The lines of its blocks, and its inline spans."""
    blocks = [line for _, block in FENCED.findall(page.read_text("utf-8")) for line in block.splitlines()]
    return blocks + [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def unknown_words(line):
    """The commands and options in an `engagecut ...` line that the program does not have."""
    command, words = PROGRAM, shlex.split(line, comments=True)[1:]
    while hasattr(command, "commands") and words and words[0][0].islower():  # NAME is a placeholder.
        name = words.pop(0)
        if name not in command.commands:
            return [name]
        command = command.commands[name]
    known = {"--help", *(name for each in command.params for name in each.opts + each.secondary_opts)}
    return [name for name in re.findall(r"(?<![\w-])--[\w-]+", " ".join(words)) if name not in known]


@each_page
def test_links_anchors_and_images_resolve(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in sections(path), f"{path.name}#{anchor}"


def test_the_readme_leads_to_every_page_and_every_image_is_shown():
    assert set(PAGES[1:]) - {path for path, _ in links(PAGES[0])} == set()
    shown = {path for page in PAGES for path, _ in links(page)}
    assert set((ROOT / "docs/images").iterdir()) - shown == set()


def test_a_wrong_command_or_option_would_be_noticed():
    assert unknown_words("engagecut grade revers a.jpg") == ["revers"]
    assert unknown_words("engagecut analyze a.mp4 --no-gaze [--to d]  # --comment") == ["--to"]


@each_page
def test_commands_options_and_benchmarks_exist(page):
    for line in code(page):
        if command := re.match(r"(?:[A-Z_]+=\S+ )*(engagecut .*)", line):
            assert unknown_words(command[1]) == [], line
        for module in re.findall(r"python -m ((?:benchmarks|tests)[\w.]+)", line):
            assert (ROOT / f"{module.replace('.', '/')}.py").exists(), line


@each_page
def test_python_examples_fit_the_calls(page):
    blocks = [block for language, block in FENCED.findall(page.read_text("utf-8")) if language == "python"]
    for call in (node for block in blocks for node in ast.walk(ast.parse(block))):
        if isinstance(call, ast.Call) and ast.unparse(call.func).startswith("engagecut."):
            signature = inspect.signature(getattr(engagecut, call.func.attr))
            signature.bind(*call.args, **{keyword.arg: keyword.value for keyword in call.keywords})


def test_every_setting_is_listed_and_no_other_is_named():
    settings = {name.upper() for name in Settings.model_fields}
    assert settings - set(code(ROOT / "docs/settings.md")) == set()
    named = {name for page in PAGES for name in re.findall(r"ENGAGECUT_([A-Z_]+)", page.read_text("utf-8"))}
    assert named - settings == set()


def test_the_readmes_ratios_are_those_that_were_measured():
    measured = sections(ROOT / "docs/measured.md", "##")
    rows = re.findall(r"^\|.*measured\.md#([\w-]+).*\|(.*)\|$", prose(PAGES[0]), re.MULTILINE)
    assert rows
    for anchor, ratios in rows:
        for ratio in re.findall(r"[\d.]+x", ratios):
            assert ratio in measured[anchor], (anchor, ratio)
