"""What is kept of each page, for a lesson's score or an assignment's hand-in."""

from itertools import zip_longest

from simulator.common.settings import Values
from simulator.lessons import progress
from simulator.lessons.arithmetic import is_same_everywhere
from simulator.lessons.bookmark import Bookmark, Marked, Result
from simulator.lessons.lesson import Lesson, Page
from simulator.lessons.verdict import work_out
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Figure


def result_of(bookmark: Bookmark) -> Result:
    """Of its open page. Going back to a page can mend a mark, but only as a second try."""
    earlier, guess, marked = bookmark.result(bookmark.number), bookmark.guess, bookmark.marked
    if bookmark.lesson.assignment:
        return earlier if guess is None or earlier.final else earlier._replace(guess=guess)
    if earlier.marked and (earlier.marked.right or not marked):
        return earlier
    was_wrong = bool(earlier.marked and earlier.marked.right is False)
    guess = next((each for each in (guess, bookmark.missed) if each is not None), earlier.guess)
    if bookmark.missed is not None and bookmark.guess is None:
        marked = Marked(False, "")  # which stands if the second try is skipped
    return Result(guess, marked, was_wrong or bookmark.missed is not None, earlier.ran)


def merged(ours: tuple[Result, ...], theirs: tuple[Result, ...]) -> tuple[Result, ...]:
    """Theirs only fill in the pages that ours have nothing for."""
    pairs = zip_longest(ours, theirs, fillvalue=Result())
    return tuple(other if own == Result() else own for own, other in pairs)


def becomes_final(page: Page) -> bool:
    """Whether it asks for a prediction that doing the page would give away."""
    is_shown = page.until_steps or page.until_best or page.many_runs
    return bool(page.ask and is_shown) and not page.ask_after


def is_seen(bookmark: Bookmark, run: RunView, shows_figure: bool) -> bool:
    """Whether the student has predicted, and has begun to see how it turns out."""
    page = bookmark.page
    if bookmark.guess is None or not becomes_final(page):
        return False
    is_searching = bool(page.until_best) and run.settings != bookmark.outsets[0].settings
    return shows_figure or is_searching or run.steps > bookmark.first_step or bookmark.done


def passed_on_the_way(lesson: Lesson, results: tuple[Result, ...], to: int) -> tuple[Result, ...]:
    """Setting up a page runs those since its start, so an assignment's predictions become final.

    So do those that were skipped, unless they are about a figure, which is not drawn on the way.
    """
    if not lesson.assignment:
        return results
    start = max(number for number in range(to + 1) if lesson.pages[number].start)
    after = [*results, *[Result()] * (to - len(results))]
    for number, page in enumerate(lesson.pages[start:to], start):
        if becomes_final(page) and not (page.many_runs and after[number].guess is None):
            after[number] = after[number]._replace(final=True)
    return tuple(after)


def is_lost_by_skipping(lesson: Lesson, number: int) -> bool:
    is_last = number + 1 == len(lesson.pages)
    return not is_last and passed_on_the_way(lesson, (), number + 1)[number].final


def news_of_mark(bookmark: Bookmark, run: RunView, figure: Figure | None) -> Values:
    """For a page that is due. It may solve the world, so it belongs on a worker.

    An assignment gets no mark. Its figure is kept only if another computer might find another.
    """
    page, result = bookmark.page, dict[str, float]()
    if not bookmark.lesson.assignment:
        return {"marked": progress.mark(page, run, bookmark.guess, figure)}
    if not (page.asks_about_figure or is_same_everywhere(page, run)):
        value = work_out(page, run).value
        result |= {} if isinstance(value, list) else {"figure": value}
    chosen = run.settings.get(page.setting) if page.until_best else None
    if isinstance(chosen, int | float) and bookmark.result(bookmark.number).chosen is None:
        result["chosen"] = float(chosen)
    return {"marked": Marked(None, ""), "result": result}
