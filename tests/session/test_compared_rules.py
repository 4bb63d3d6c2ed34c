"""A rule that is compared in Many runs follows its file, and is kept in a saved run."""

import time
from pathlib import Path

import pytest
from processes import ROOT
from saved_runs import description

from simulator import Run
from simulator.learners.own_rule.file import text_of
from simulator.run.saving.migrations import migrated
from simulator.session.commands import many_runs, opening, saving
from simulator.session.commands.reloading import Reloader
from simulator.session.driver import Driver
from simulator.session.many_runs.options import read
from simulator.session.many_runs.request import Learning
from simulator.sweep.many_runs import Comparison
from tests.support.own_rules import Q_LEARNING, UNDISCOUNTED, written


@pytest.fixture
def asked(monkeypatch):
    """The compared texts of each request. None is learned, since compiling is slow."""
    texts = []

    def answer(_, request):
        texts.append([text_of(each.agent) for each in request.options.comparisons])

    monkeypatch.setattr(Learning, "answer", answer)
    return texts


@pytest.fixture
def driver(asked):
    driver = Driver(None, lambda: None)
    opening.begin(driver, "gridworld:cliff", "sarsa", 0, {})
    many_runs.show(driver, True)
    yield driver
    driver.close()


def test_a_compared_rule_follows_its_file_and_reopens_only_with_trust(driver, asked, tmp_path):
    rule, saved, reloader = written(tmp_path), tmp_path / "many.qscope", Reloader()

    def until_asked(texts):
        deadline = time.monotonic() + 30
        while asked[-1:] != [texts]:
            assert time.monotonic() < deadline
            reloader.look(driver)
            time.sleep(0.02)

    many_runs.add_comparison(driver, Comparison(rule))
    reloader.look(driver)
    until_asked([Q_LEARNING])
    written(tmp_path, UNDISCOUNTED)
    until_asked([UNDISCOUNTED])

    saving.writer(driver, saved)()
    Path(rule).unlink()
    assert Run.load(saved).setup.agent.name == "sarsa"  # it runs no comparison, so needs no trust
    many_runs.remove_comparison(driver, 0)
    opening.open_file(driver, saved)
    until_asked([])
    assert "would run Python code" in driver.notices.card.text
    driver.notices.card.offers[0].command(driver)
    until_asked([UNDISCOUNTED])


def test_format_3_reads_a_compared_rule_from_its_file(tmp_path):
    rule = written(tmp_path)
    view = {"open": True, "options": {"comparisons": [[rule, []], [None, [["alpha", 0.2]]]]}}
    old = description(ROOT / "tests" / "saved" / "format-3-table.qscope") | {"many_runs": view}
    assert text_of(read(migrated(old)["many_runs"])["comparisons"][0].agent) == Q_LEARNING
    assert read({**view, "rules": {}}) == {}
