import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.cli import main
from costfit_gui.files.examples import example_lab
from costfit_gui.lessons.checks.goals import GOALS
from costfit_gui.lessons.checks.outcomes import OUTCOMES
from costfit_gui.lessons.checks.quantities import QUANTITIES
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.format.markup import blocks_of, plain_text, rich_text
from costfit_gui.lessons.format.setup_keys import KEYS, PANELS
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.lessons.validation import answer_key
from costfit_gui.settings.catalogue import FORMS, controls_of
from costfit_gui.words.language import RESOURCES, UserError
from tests.lessons.writing import source

MANUAL = (RESOURCES / "manual" / "writing-lessons.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
HOUSES = example_lab("houses")
COST = 'kind = "number"\ncheck = "cost"\n'
GOAL = 'kind = "goal"\ncheck = "converges"\nchange = ["alpha"]\n'


def check(tmp_path, capsys, content, *options):
    path = tmp_path / "trial.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    status = main(["lesson", "check", str(path), *options])
    return status, "".join(capsys.readouterr())


def test_the_manuals_example_is_valid_also_as_notepad_saves_it(tmp_path, capsys):
    status, output = check(tmp_path, capsys, EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert status == 0
    assert f"first-cost: {(2.1**2 + 3.9**2 + 6.2**2 + 7.8**2) / 8:.2f}" in output


def test_the_manual_names_everything_that_a_file_can_use():
    groups = [QUANTITIES, OUTCOMES, GOALS, *KEYS.values(), *PANELS.values(), *map(controls_of, FORMS)]
    assert [name for group in groups for name in group if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id = ", "not valid TOML"),
        ("id = '수업'".encode("cp949"), "not UTF-8"),
        ("#" * 200_001, "at most 200 kB"),
        ('id = "a"', "title: This key is missing"),
        (source(COST, "alhpa = 1"), "setup.alhpa: This key does not belong here. Did you mean “alpha”?"),
        (source(COST, 'alpha = "0.1"'), "setup.alpha: It must be a number"),
        (source(COST, "alpha = nan"), "setup.alpha: It must be a finite number"),
        (source(COST, "alpha = -1"), "page[1].setup: “alpha” must be between"),
        (source(COST, "degree = 1.5"), "setup.degree: It must be a whole number"),
        (source(COST, 'x = "area"'), "page[1].setup: There is no column “area”"),
        (
            source(COST, "start = [1, 2, 3]"),
            "page[1].setup: “start” needs a single number, or one for each of w, b",
        ),
        (source(COST, 'panels = ["fit", "costs"]'), "setup.panels[2]: “costs” is unknown"),
        (source(COST, "data = { x = [1, 2], y = [1] }"), "setup.data: It needs 2 to 20 columns"),
        (source(COST, "generate = { size = 1 }"), "setup.generate: “size” must be between"),
        (source(COST, 'workspace = "function"\nformula = "open(w)"'), "unknown name “open”"),
        (source(COST, 'workspace = "bias-variance"'), "page[1].task[1].check: “cost” needs the workspace"),
        (source(COST + "row = 2"), "page[1].task[1].row: This key does not belong here"),
        (source(COST + 'hint = { kr = "힌트" }'), "page[1].task[1].hint.kr: "),
        (source(COST + "step = 900\ngiven = { alpha = 9 }"), "page[1].task[1]: The run cannot go on"),
        (source(COST + '[[page.task]]\nid = "task"\nkind = "text"\nask = "?"'), "task[2].id: Another task"),
        (source('kind = "choice"\nchoice = [{ text = "a" }, { text = "b" }]'), "choice: One choice must"),
        (source(GOAL), "page[1].task[1].within: This key is missing"),
        (source(GOAL + "within = 5000"), "already reaches this goal"),
        (source(GOAL + "within = 5\nsolution = { alpha = 1 }"), "does not reach the goal. Diverged"),
        (source(GOAL + "within = 5", 'lock = ["alpha"]'), "change: This page locks “alpha”"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_an_error_names_the_file_the_key_and_the_cause(tmp_path, capsys, content, message):
    status, output = check(tmp_path, capsys, content)
    assert status == 2
    assert output.startswith("costfit: trial.toml: ")
    assert message in output
    assert len(output.splitlines()) == 1


def test_the_answers_follow_the_data_and_the_id(tmp_path, capsys):
    (tmp_path / "data.csv").write_text("x,y\n1,2\n2,4\n")
    assert "task: 5\n" in check(tmp_path, capsys, source(COST, ""), "--data", str(tmp_path / "data.csv"))[1]
    generated = source(COST, 'generate = { kind = "line" }')
    keys = [check(tmp_path, capsys, generated, "--id", each)[1] for each in ("A-1", "a 1", "A-2")]
    assert keys[0] == keys[1] != keys[2]


VALUES = [
    "0",
    "-1",
    "1e300",
    "9" * 400,
    "true",
    '""',
    '"end"',
    "[]",
    "[0]",
    "[[1]]",
    "{}",
    "{ a = 1 }",
    "1979-05-27",
]


@given(st.sampled_from(list(re.finditer(r'(?m)^[\w.]+ = ((?!""").*)$', EXAMPLE))), st.sampled_from(VALUES))
def test_any_value_anywhere_is_used_or_refused(line, value):
    with suppress(UserError):
        lesson = parse_lesson(EXAMPLE[: line.start(1)] + value + EXAMPLE[line.end(1) :])
        assert len(answer_key(lesson, Course(HOUSES))) == 3


@pytest.mark.parametrize("part", ["a", ' "a.b" ', "'a'"])
@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_key_of_very_many_parts_is_refused_unread(part, line):
    with pytest.raises(UserError, match="at most 32 parts"):
        parse_lesson(line.format(".".join([part] * 20_000)))


def test_a_lesson_asks_for_an_equations_parameter_by_name(tmp_path, capsys):
    lesson = """
    id = "law"
    title = "A law"
    setup = { data = { t = [1, 2, 3, 4], s = [3, 12, 27, 48] }, equation = "g*t^n" }
    [[page]]
    title = "Fall"
    text = "Run it."
    task = [{ id = "power", kind = "number", check = "best-parameter", name = "n", ask = "What is n?" }]
    """
    status, output = check(tmp_path, capsys, lesson)
    assert status == 0 and "power: 2" in output
    assert check(tmp_path, capsys, lesson.replace('name = "n"', 'name = "m"'))[0] == 2


def test_inline_tex_is_typeset_and_prices_stay_prices():
    text = r"**Row $x^{(i)} < \frac{a+1}{2}$** and \(\alpha\)"
    assert (
        rich_text(text) == "<p><b>Row <i>x</i><sup>(<i>i</i>)</sup> &lt; (<i>a</i>+1)/2</b> and <i>α</i></p>"
    )
    assert plain_text(r"So $w_1 \le 2$, or \$w\$") == "So w_(1) ≤ 2, or $w$"
    for prices in ("$5 to $10", "$5-$10", "x ($) and y ($1000)", "US$ or CA$"):
        assert plain_text(prices) == prices
    assert blocks_of("\\begin{align*}\na &= b\n\\end{align*}\n\\[ c \\]")[0].plain == "a = b"
    with pytest.raises(UserError, match="substack"):
        blocks_of(r"Take $\substack{a}$.")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("$e^{x^2}$, $ x_{i_j} $", "e<sup>x²</sup>, x<sub>iⱼ</sub>"),
        (r"$\frac{e^{z_c}}{\sum_j e^{z_j}}$", "e<sup>z_(c)</sup>/(Σ<sub>j</sub> e<sup>zⱼ</sup>)"),
        (
            r"So $$\sqrt{a^2+1}$$ is $\frac{\lambda}{2m}\mathbf{w}$",
            "So √(a<sup>2</sup>+1) is (λ/(2m))<b>w</b>",
        ),
        ("$$a$$ and $$b\\quad{}c$$", "a and b&nbsp;&nbsp;&nbsp;&nbsp;c"),
    ],
)
def test_an_inline_formula_keeps_its_meaning(text, html):
    (block,) = blocks_of(text)
    assert rich_text(block).replace("<i>", "").replace("</i>", "") == f"<p>{html}</p>"
