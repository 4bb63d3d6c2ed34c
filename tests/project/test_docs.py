import re
import shlex

import pytest
from click.testing import CliRunner
from processes import ROOT

from docs import write_settings
from simulator.cli import qscope
from simulator.lessons.checking import check_lesson
from simulator.lessons.reading import read_lesson

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


# The examples of extending.md are parts of files, and have tests of their own.
WITH_PYTHON = [
    page.relative_to(ROOT).as_posix()
    for page in PAGES
    if "```python" in page.read_text("utf-8") and page.name != "extending.md"
]


@pytest.mark.parametrize("page", WITH_PYTHON)
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for example in examples(page, "python"):
        exec(example, {})
        for promised in re.findall(r"print\(.*\)  # (.*)", example):
            assert promised in capsys.readouterr().out


def test_the_guides_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in examples("docs/commands.md", "sh")[0].splitlines():
        done = CliRunner().invoke(qscope, shlex.split(line)[1:], catch_exceptions=False)
        assert done.exit_code == 0, line
    assert {path.name for path in tmp_path.iterdir()} == {"rover.qscope", "q.csv", "my_rule.py"}


def test_the_example_lesson_is_sound(tmp_path):
    (path := tmp_path / "my.toml").write_text(examples("docs/lessons.md", "toml")[0], "utf-8")
    check_lesson(lesson := read_lesson(path))
    assert lesson.title == "Slippery ground"


def test_the_settings_reference_is_current():
    assert write_settings.PAGE.read_text("utf-8") == write_settings.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_to_the_functions_they_name(page):
    for text, target in re.findall(
        r"\[([^\[\]]*)\]\((?!http)([^)#\s]+)[^)]*\)", page.read_text("utf-8")
    ):
        assert (page.parent / target).exists(), target
        if target.endswith(".py") and re.fullmatch(r"`\w+`", text):
            source = (page.parent / target).read_text("utf-8")
            assert re.search(rf"(def|class) {text.strip('`')}\b", source)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
