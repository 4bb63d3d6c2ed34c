"""The session's side of Many runs: it keeps the figure in step with the run on the stage."""

from functools import partial

from simulator.common.settings import Values
from simulator.learners.own_rule.file import RuleFile
from simulator.session.jobs import Worker
from simulator.session.many_runs.options import completed, mappable, parsed, read, rules_in
from simulator.session.many_runs.request import Learning, Request
from simulator.session.many_runs.starts import Start
from simulator.session.open_run import OpenRun
from simulator.sweep.many_runs import Comparison, Figure, ManyRunsView, Options
from simulator.sweep.measures import measures_for


class ManyRuns:
    """It belongs to the learner's thread. The runs are learned on a thread of their own."""

    def __init__(self) -> None:
        self.is_open = False
        self._chosen: dict[str, Values] = {}  # the user's options, by world
        self._worker, self._learning = Worker("many runs"), Learning()
        self._requests: list[Request] = []  # the last is of the present set-up
        self._before: Figure | None = None
        self._followed: tuple[object, ...] = ()
        self._gesture: object = None
        self._shown: object = None  # the news that the latest view was made of

    def show(self, open_run: OpenRun, on: bool) -> None:
        if on:
            self._chosen.setdefault(open_run.name[0], {})
        else:
            self._stop()
        self.is_open, self._followed = on, ()
        self.follow(open_run)

    def choose(self, open_run: OpenRun, options: Values) -> None:
        given, unit = parsed(options), self.options(open_run).unit
        chosen = dict(self._chosen.get(open_run.name[0], {}))
        # A length means something only with its unit.
        if given.get("unit", unit) != chosen.get("unit") and given.keys() & {"unit", "length"}:
            chosen = {name: chosen[name] for name in chosen if name != "length"} | {"unit": unit}
        self._chosen[open_run.name[0]], self._followed = chosen | given, ()
        self.follow(open_run)

    def restore(self, open_run: OpenRun) -> None:
        """As it was in the file that this run has just come from."""
        if saved := open_run.many_runs:
            self._chosen[open_run.name[0]] = read(saved)
        self._stop()
        self.show(open_run, bool(saved and saved.get("open")))

    def options(self, open_run: OpenRun) -> Options:
        run = open_run.run
        return completed(self._chosen.get(open_run.name[0], {}), run.setup, run.settings)

    def rules(self, open_run: OpenRun) -> list[RuleFile]:
        """Those that are being compared with the run on the stage."""
        chosen = self._chosen.get(open_run.name[0], {}) if self.is_open else {}
        agents = (each.agent for each in chosen.get("comparisons", ()))
        return [each for each in agents if isinstance(each, RuleFile) and each != open_run.name[1]]

    def revise(self, open_run: OpenRun, rule: RuleFile) -> None:
        """Compare this text in place of the one that its file had."""
        comparisons = self.options(open_run).comparisons
        revised = [
            each._replace(agent=rule) if each.agent == rule else each for each in comparisons
        ]
        self.choose(open_run, {"comparisons": revised})

    def follow(self, open_run: OpenRun) -> None:
        """Ask for new runs if anything that they depend on has changed."""
        run = open_run.run
        if not (self.is_open or open_run.name[0] in self._chosen):
            return
        # Every change to a run replaces its marks.
        if self._followed and self._followed[0] is run and self._followed[1] is run.marks:
            return
        self._swap_agents(open_run)
        self._followed, options = (run, run.marks), self.options(open_run)
        rules = rules_in(options.comparisons)
        open_run.many_runs = {"open": self.is_open, "options": options._asdict(), "rules": rules}
        if self.is_open:
            self._mappable = mappable(run.setup, run.settings)
            self._measures = measures_for(run.setup)
            self._ask(Start.on_stage(open_run), options, open_run.gesture)

    def _swap_agents(self, open_run: OpenRun) -> None:
        """Choosing the agent that is compared with would otherwise give the same curve twice."""
        world, agent = open_run.name
        last, chosen = self._requests and self._requests[-1].start, self._chosen.get(world, {})
        if last and last.source.name == world and last.agent != agent and "comparisons" in chosen:
            same, former = Comparison(agent), Comparison(last.agent)
            swapped = (former if each == same else each for each in chosen["comparisons"])
            self._chosen[world] = {**chosen, "comparisons": tuple(swapped)}

    def _ask(self, start: Start, options: Options, gesture: object) -> None:
        last = self._requests[-1] if self._requests else None
        same_rules = last and rules_in(last.options.comparisons) == rules_in(options.comparisons)
        unchanged = last and same_rules and last.start.same_as(start)
        if last and last.options == options and unchanged:
            return
        if not last or last.start.source.name != start.source.name:
            self._drop()  # another world's figure is not worth showing, even as out of date
        elif last.options._replace(mapped=()) != options._replace(mapped=()):
            self._before = None
        elif not unchanged and (gesture is None or gesture is not self._gesture):
            latest = self._latest()
            alike = latest and latest.options._replace(mapped=options.mapped) == options
            self._before = latest if alike else None
        if last:
            last.outdated = True
        request = Request(start, options, settings_map=self._learning.kept_map(start, options))
        self._requests.append(request)
        self._job = self._worker.submit(partial(self._learning.answer, request))
        self._gesture = gesture

    def _latest(self) -> Figure | None:
        while any(each.figure for each in self._requests[1:]):
            del self._requests[0]
        return self._requests[0].figure

    def _drop(self) -> None:
        for request in self._requests:
            request.outdated = request.dropped = True
        self._requests, self._before = [], None

    def _stop(self) -> None:
        self._drop()
        self._worker.submit(self._learning.rest)

    @property
    def expecting(self) -> bool:
        return bool(self._requests) and (not self._job.done() or self.has_news)

    @property
    def waiting_for(self) -> str:
        """What holds up the first curves, if that is slow."""
        unanswered = (each for each in self._requests if not (each.figure or each.problem))
        return next((each.waiting_for for each in unanswered if each.waiting_for), "")

    @property
    def has_news(self) -> bool:
        """Whether something has been learned that no view shows yet."""
        return bool(self._requests) and self.news != self._shown

    @property
    def news(self) -> object:
        """Differs from its last value whenever a new view would."""
        results = [(each, each.figure, each.settings_map, each.problem) for each in self._requests]
        return results, self.waiting_for

    def view(self, open_run: OpenRun) -> ManyRunsView | None:
        """The same one for as long as nothing changes, so that the window need not draw again."""
        self.follow(open_run)
        if not self._requests:
            return None
        if (news := self.news) != self._shown:
            request = self._requests[-1]
            figure = request.figure
            self._shown, self._view = news, ManyRunsView(
                request.options, figure, figure or self._latest(), self._before,
                request.settings_map, request.problem, self._mappable, self._measures,
            )  # fmt: skip
        return self._view

    def close(self) -> None:
        self._drop()
        self._worker.close()
        self._learning.rest()
