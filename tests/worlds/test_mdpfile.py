import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator.common.errors import QscopeError
from simulator.worlds.mdp.mdpfile import parse_mdp
from simulator.worlds.mdp.table import MdpTable
from simulator.worlds.source import file_source

HEADER = "state, action, next, probability, reward\n"
BODY = """cool, slow, cool, 1, 1
cool, fast, cool, 0.5, 2
cool, fast, warm, 0.5, 2
warm, slow, cool, 0.5, 1
warm, slow, warm, 0.5, 1
warm, fast, burnt out, 1, -10
"""
CLEAN = "gamma = 0.8\n" + HEADER + BODY
ROWS = [
    ("cool", "slow", "cool", 1, 1, 0),
    ("cool", "fast", "cool", 0.5, 2, 0),
    ("cool", "fast", "warm", 0.5, 2, 0),
    ("warm", "slow", "cool", 0.5, 1, 0),
    ("warm", "slow", "warm", 0.5, 1, 0),
    ("warm", "fast", "burnt out", 1, -10, 0),
]
CELLS = [line.split(", ") for line in (HEADER + BODY).splitlines()]


def laid_out(line, above="gamma = 0.8"):
    return "\n".join([above, *map(line, CELLS)])


def with_header(header):
    return CLEAN.replace(HEADER, header + "\n")


SAME = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(", ", ";").replace(".", ","),
    "tabs": CLEAN.replace(", ", "\t"),
    "tabs that align": CLEAN.replace(", ", "\t").replace("cool\t", "cool\t\t"),
    "aligned": laid_out(lambda cells: "".join(cell.ljust(13) for cell in cells)),
    "spaces": CLEAN.replace(", ", " ").replace("burnt out", '"burnt out"'),
    "markdown": laid_out(lambda cells: f"| {' | '.join(cells)} |", "# Car\nγ = 0.8").replace(
        "reward |", "reward |\n|---|:--|---|--:|--:|"
    ),
    "reordered": laid_out(lambda cells: ",".join(cells[::-1])),
    "spreadsheet": laid_out(
        lambda cells: f",{','.join(cells)},,\n,,,,,,,", "sep=,\nA racing car,,,\ngamma,0.8,,\n,,,"
    ),
    "quoted": laid_out(lambda cells: ",".join(f'"{cell}"' for cell in cells), '"gamma = 0.8",,'),
    "one cell a line": laid_out(lambda cells: f'"{", ".join(cells)}"'),
    "symbols": with_header("s, a, s′, P(s′|s,a), R(s,a,s′)"),
    "other names": with_header("From, Move, Next State, Prob., Payoff, Notes"),
    "header as a comment": with_header("# " + HEADER),
    "comments": CLEAN.replace("1, 1\n", "1, 1  # safe\n# warm, slow, cool, 1, 5\n\n"),
    "header twice": CLEAN.replace("warm, slow, cool", HEADER + "warm, slow, cool"),
    "fractions": CLEAN.replace("0.5, 2", "1/2, +2").replace("0.5", "½").replace("-", "−"),
    "percentages": CLEAN.replace("0.5", "50 %"),
    "per cent column": CLEAN.replace("ity", "ity (%)").replace("0.5", "50").replace(" 1,", " 100,"),
    "case": CLEAN.replace("warm, fast", "Warm, FAST"),
    "blank under itself": CLEAN.replace("cool, fast, warm", ", , warm"),
    "terminal alone": CLEAN + "burnt out,,,,\nSource: lecture 4",
    "setting below": HEADER + BODY + "discount = 0.8",
    "impossible row": CLEAN + "warm, fast, cool, 0, 7",
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_reads_the_same_however_it_was_typed(form):
    source = file_source("car.csv", SAME[form])
    assert list(source.mdp.rows) == ROWS
    assert (source.mdp.starts, source.defaults) == (("cool",), {"gamma": 0.8})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("warm, 0.5, 2", "warm, 0.4, 2", r"line 4: .*'fast' in 'cool' \(lines 4, 5\) sum to 0.9,"),
        ("fast, warm", "fast, wram", "line 5: 'wram' has no row.*'warm'.*'terminal = wram'"),
        ("warm, fast", "warn, fast", "line 8: nothing leads to 'warn'.*'warm'.*'states = warn'"),
        ("cool, slow", "cool., slow", "line 3: nothing leads to 'cool.'; did you mean 'cool'"),
        ("fast, warm", "fast, cool", "line 5: line 4 already says"),
        ("-10", "-1O", "line 8: the reward '-1O' is not a number"),
        ("-10", "", "line 8: the 'reward' cell is empty"),
        ("warm, 0.5, 2", "warm, 50, 2", "line 5: a probability is from 0 to 1.*write 50%"),
        ("warm, 0.5, 2", "warm, 0,5, 2", "line 5: 6 cells under 5 columns; write 0.5"),
        ("gamma = 0.8", "start = col", "line 1: no state 'col'; did you mean 'cool'"),
        ("gamma = 0.8", "start = burnt out", "line 1: 'burnt out' is terminal"),
        ("gamma = 0.8", "terminal = warm", "line 1: 'warm' has rows"),
        ("0.8", "8", "line 1: gamma must be from 0 to 1"),
        ("probability", "probabilty", "line 2: no column 'probabilty'; did you mean 'probability'"),
        (", reward", "", "line 2: there is no 'reward' column"),
        ("warm, fast, burnt out, 1, -10", "warm, fast", "line 8: a row needs"),
        (HEADER, "", "needs a header row"),
        (BODY, "", "no row under the header"),
    ],
)
def test_a_mistake_gets_its_line_and_its_cause(old, new, message):
    with pytest.raises(QscopeError, match=message):
        file_source("car.csv", CLEAN.replace(old, new))


def test_a_point_beside_decimal_commas_is_not_guessed_at():
    with pytest.raises(QscopeError, match=r"'-1\.200' in line 8 could mean -1200 or -1,2;"):
        parse_mdp(SAME["semicolons"].replace("-10", "-1.200"))


def test_a_near_name_is_kept_if_it_is_meant():
    table = parse_mdp("terminal = warn\n" + CLEAN.replace("burnt out", "warn")).table
    assert table.states == ("cool", "warm", "warn")


@pytest.mark.parametrize(
    "names", ["s1/s2", "state 9/state 10", "A/B", "room A/room B", "exitL/exitR", "+1/-1", "s/s'"]
)
def test_names_in_a_series_are_no_slips(names):
    one, other = names.split("/")
    assert parse_mdp(f"{HEADER}{one}, go, {other}, 1, 0").table.states == (one, other)


def test_rounded_thirds_are_made_up_to_one_but_not_from_two_decimals():
    text = HEADER + "".join(f"A, go, {there}, 0.333, 0\n" for there in "ABC")
    assert [row.probability for row in parse_mdp(text).table.rows] == pytest.approx([1 / 3] * 3)
    with pytest.raises(QscopeError, match=r"sum to 0\.99, not 1; a fraction"):
        parse_mdp(text.replace("0.333", "0.33"))


def test_states_may_have_the_names_of_columns_and_settings():
    rows = "s, a, t, 0.5, 1\ns, a, start, 0.5, 1\nstart, a, row=1, 1, 0\nrow=1, a, t, 1, 0"
    assert parse_mdp(HEADER + rows).table.states == ("s", "start", "row=1", "t")


def test_columns_that_say_nothing_may_be_left_out():
    table = parse_mdp("start = B, A\nstate next reward\nA B 1\nB C 2").table
    assert table.rows == (("A", "go", "B", 1, 1, 0), ("B", "go", "C", 1, 2, 0))
    assert table.starts == ("B", "A")


@pytest.mark.parametrize(
    "title", ["A move to the target", "From start to goal", "state of the art"]
)
def test_a_map_with_such_a_title_stays_a_map(title):
    assert file_source("map.txt", f"{title}\nS . . 1\n. # . -1").layout.shape == (2, 4)


@pytest.mark.parametrize(
    "rows",
    [
        [f"s{n}, go, s{n + 1}, 1, 0" for n in range(200)],
        [f"s, a{n}, s, 1, 0" for n in range(61)],
        ["s, a, s, 1, 0"] * 30_000,
    ],
    ids=["states", "actions", "rows"],
)
def test_past_the_limit_it_is_refused(rows):
    with pytest.raises(QscopeError, match="200 states, 60 actions and 10,000 rows"):
        parse_mdp(HEADER + "\n".join(rows))


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(',;|\t\n "#=-.%/01a\0', max_size=4))
def test_any_damage_gives_a_sound_table_or_a_message(at, cut, typed):
    try:
        table = parse_mdp(CLEAN[:at] + typed + CLEAN[at + cut :]).table
    except QscopeError:
        return
    assert MdpTable.from_json(table.to_json()) == table
