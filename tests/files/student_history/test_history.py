import contextlib

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.files.student_history.history import parse_history, read_history
from costfit_gui.words.language import UserError

J, W, B = [2.333, 0.4704], [0.1, 0.4667], [-0.5, 0.2]


def contents(history):
    named = {"J": history.cost, "b": history.bias}
    named |= {f"w{n}": series for n, series in enumerate(history.weights)}
    named |= {f"?{n}": series for n, series in enumerate(history.unnamed)}
    found = {name: series.values.tolist() for name, series in named.items() if series}
    return found if history.labels is None else found | {"step": history.labels.tolist()}


@pytest.mark.parametrize(
    "text",
    [
        "step,J,w,b\n0,2.333,0.1,-0.5\n100,0.4704,0.4667,0.2\n",
        "My run\n\nIteration;Cost;W;Bias\r\n0;2,333;0,1;-0,5\r\n100;0,4704;0,4667;0,2\r\n",
        ",J(w,b),w,b,dj_dw\n0,2.333,0.1,-0.5,7\n100,0.4704,0.4667,0.2,8",
        "반복\t비용\tw\tb\n0\t2.333\t0.1\t−0.5\n100\t0.4704\t0.4667\t0.2",
        "Iteration    0: Cost 2.333e+00  dj_dw: -6.5e+02, dj_db: -4e+02   w:  1.0e-01, b:-5.0e-01\n"
        "Iteration  100: Cost 4.704e-01  dj_dw: -3.7e-01, dj_db: 6e-01   w:  4.667e-01, b: 2.0e-01\n"
        "(w,b) found by gradient descent: (199.9929,100.0116)",
        "alpha = 0.1\nEpoch [0/900], Loss: 2.333, w = [0.1], b = tensor(-0.5)\n"
        "Epoch [100/900], Loss: 0.4704, w = [0.4667], b = tensor(0.2)\nFinal w = 1.0, b = 0.0",
        "step 0\n J(w, b) = 2.333\n w = 0.1\n b = -0.5\nstep 100\n J(w, b) = 0.4704\n w = 0.4667\n b = 0.2",
        "0번째 cost=2.333 w=np.float64(0.1) b=-0.5\n100번째 cost=0.4704 w=np.float64(0.4667) b=0.2",
        "0: J=2.333, w=0.1, b=-0.5\n100: J=0.4704, w=0.4667, b=0.2",
    ],
)
def test_every_way_of_writing_gives_the_same_history(text):
    assert contents(parse_history(text)) == {"step": [0, 100], "J": J, "w0": W, "b": B}


@pytest.mark.parametrize("after", [" - ", ", ", ": ", " | ", ".. ", " -> ", " "])
@pytest.mark.parametrize(
    "progress",
    [
        "Epoch {}/300",
        "Epoch{}/300",
        "Epoch: {} of 300",
        "Epoch [{}/300]",
        "[Iter {:4}/1,000]",
        "Epoch [{}/300], Step [1/1]",
        "에폭 {}/300",
        "{}/300",
        "({} out of 300)",
        "Training {}/300 (10%)",
        "2026-03-04 10:15:{0},1{0} - INFO - step {0} / 300",
        "Epoch {}/300\n1/1 - 0s",
        "Epoch {}/300\n1/1 [======] - 0s 1.5ms/step",
        "Epoch {}/300\n1/1 ━━━━━━ 0s 31ms/step",
        "Epoch {}: 100%|██████| 1/1 [00:00<00:00, 212.40it/s",
        "Training:  {0}%|█▍    | {0}/100 [00:{0}<00:02,  1.25s/it",
    ],
)
def test_progress_gives_the_step_whatever_follows_it(progress, after):
    lines = [f"{progress.format(step)}{after}loss: {cost}" for step, cost in zip((30, 45), J, strict=True)]
    history = parse_history("\n".join(lines))
    assert contents(history) == {"step": [30, 45], "J": J} and not history.others


def test_a_progress_bar_that_is_drawn_twice_for_a_step_gives_one_row():
    bar = " 0%|    | {}/2 [00:00<?, ?it/s, loss={}]"
    text = "\r".join(bar.format(*each) for each in [(0, J[0]), (1, J[0]), (1, J[1]), (2, J[1])])
    assert contents(parse_history(text)) == {"J": J}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.333\n0.4704", {"?0": J}),
        ("2,333\n0,4704", {"?0": J}),
        ("[2.333, 0.4704]", {"?0": J}),
        ("J_history = [np.float64(2.333), np.float64(0.4704)]", {"?0": J}),
        ("cost: [2.333 0.4704]", {"?0": J}),
        ("losses =\n\n  2.333\n  0.4704\n", {"?0": J}),
        ("mine =\n\n  5.5\n  4.5\n  3.5\n  2.5\n  1.5\n", {"?0": [5.5, 4.5, 3.5, 2.5, 1.5]}),
        ("[(0.1, -0.5), (0.4667, 0.2)]", {"?0": W, "?1": B}),
        ("1 2.333\n2 0.4704", {"step": [1, 2], "?0": J}),
        ("Cost after iteration 0: 2.333\nCost after iteration 1000: 0.4704", {"step": [0, 1000], "J": J}),
        ("Iteration 0: cost 2.333\nIteration 1,000: cost 0.4704", {"step": [0, 1000], "J": J}),
        ("theta: [-0.5  0.1]\ntheta: [[0.2], [0.4667]]", {"w0": B, "w1": W}),
        ("theta1,theta0\n0.1,-0.5\n0.4667,0.2", {"w0": B, "w1": W}),
        ("Cost after epoch 5/9: 2.333\nCost after epoch 8/9: 0.4704", {"step": [5, 8], "J": J}),
        ("1/1 - loss: 0.5\n1/1 - loss: 0.5\n1/1 - loss: 0.4", {"J": [0.5, 0.5, 0.4]}),
        ("Iteration 0: 2.333\nIteration 5: 0.4704", {"step": [0, 5], "J": J}),
        ("w=0.1,b=-0.5\nw=0.4667,b=0.2", {"w0": W, "b": B}),
        ("J\n2.333\ninf\nNaN\n#NUM!", {"J": [2.333, np.inf, np.inf, np.inf]}),
    ],
)
def test_partial_histories(text, expected):
    assert contents(parse_history(text)) == expected


@pytest.mark.parametrize(
    ("cells", "tolerances"),
    [
        (["12.3456", "0.0012"], [5e-5, 5e-5]),
        (["123.4", "0.5", "0.001234"], [0.05, 5e-5, 5e-7]),
        (["3.41e+04", "2.00e-02"], [50, 5e-5]),
        (["0.2000"], [5e-5]),
        (["1500", "320"], [0.5, 0.5]),
    ],
)
def test_tolerance_is_half_the_last_printed_digit(cells, tolerances):
    assert parse_history("\n".join(["J", *cells])).cost.tolerances == pytest.approx(tolerances)


def test_an_empty_cell_agrees_with_anything_and_a_plain_zero_does_not():
    history = parse_history("J,w,b\n2.333,0.4667,0\n,0.6756,0")
    assert history.cost.tolerances[1] == np.inf
    assert history.bias.tolerances == pytest.approx([5e-5, 5e-5])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_redirected_output_in_any_encoding(encoding, tmp_path):
    (tmp_path / "out.txt").write_text("반복 0 비용 2.333\n반복 1 비용 0.4704\n", encoding)
    assert contents(read_history(tmp_path / "out.txt")) == {"step": [0, 1], "J": J}


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("step", "J"), *enumerate(J)]:
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    assert contents(read_history(tmp_path / "mine.xlsx")) == {"step": [0, 1], "J": J}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no numbers"),
        ("step\n1\n2", "no values"),
        ("step,J\n0,2\n1,1\n0,2", "one run at a time"),
        ("[2.3 0.4 ... 0.1]", "shortened"),
    ],
)
def test_what_is_no_history_is_refused_with_the_file_and_the_cause(text, cause, tmp_path):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(UserError, match=f"mine.txt.*{cause}"):
        read_history(tmp_path / "mine.txt")


PIECES = [
    "step",
    "J",
    "w",
    "b",
    "cost ",
    "w1",
    ":",
    "=",
    ",",
    " ",
    "\n",
    "\n",
    "[",
    "]",
    "(",
    "1",
    "2",
    "-0.5",
]


@given(
    st.lists(st.sampled_from([*PIECES, "1e999", "1e-999", "nan", "9" * 30, "٣"]), max_size=30).map("".join)
)
def test_any_text_gives_a_history_or_a_sentence(text):
    with contextlib.suppress(UserError):
        history = parse_history(text)
        assert history.row_count > 0
        assert all(len(values) == history.row_count for values in contents(history).values())


@pytest.mark.parametrize(
    "text", ["2.5,1.5,0.9,0.5,0.25", "2.5\t1.5\t0.9\t0.5\t0.25\n", " [1] 2.50 1.50 0.90\n [4] 0.50 0.25"]
)
def test_a_series_written_across(text):
    assert contents(parse_history(text)) == {"?0": [2.5, 1.5, 0.9, 0.5, 0.25]}


@pytest.mark.parametrize(
    "text",
    [
        "{'step': 0, 'J': 2.333}\n{'step': 5, 'J': 0.4704}",
        '[{"step": 0, "cost": 2.333}, {"step": 5, "cost": 0.4704}]',
        '[\n {\n  "step": 0,\n  "J": 2.333\n },\n {\n  "step": 5,\n  "J": 0.4704\n }\n]',
    ],
)
def test_a_dictionary_for_each_step(text):
    assert contents(parse_history(text)) == {"step": [0, 5], "J": J}


def test_a_name_that_the_system_refuses(tmp_path):
    with pytest.raises(UserError, match="cannot be read"):
        read_history(tmp_path / ("a" * 300))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("m = 0.1, c = -0.5\nm = 0.4667, c = 0.2", {"w0": W, "b": B}),
        ("beta0=-0.5 beta1=0.1\nbeta0=0.2 beta1=0.4667", {"w0": B, "w1": W}),
        ("b1: 0.1 b0: -0.5\nb1: 0.4667 b0: 0.2", {"w0": B, "w1": W}),
        ("w_new = 0.1\nb_new = -0.5\nw_new = 0.4667\nb_new = 0.2", {"w0": W, "b": B}),
        ("[[-0.5]\n [ 0.1]]\n[[0.2   ]\n [0.4667]]", {"?0": B, "?1": W}),
        ("theta =\n\n   -0.5\n    0.1\n\ntheta =\n\n   1.0e-01 *\n\n  2\n  4.667\n", {"w0": B, "w1": W}),
        ("J =\n\n    2.333\n\n\nJ =\n\n    0.4704\n", {"J": J}),
        (
            "0 tensor(2.333, grad_fn=<MseLossBackward0>)\n1 tensor(0.4704, grad_fn=<MseLossBackward0>)",
            {"step": [0, 1], "?0": J},
        ),
        (
            "Epoch 1/2\n1/1 ━━━━━━ 0s 31ms/step - loss: 2.333 - val_loss: 3\nEpoch 2/2\n1/1 ━━━━━━ 0s "
            "9ms/step - loss: 0.4704 - val_loss: 1",
            {"step": [1, 2], "J": J},
        ),
        ("2.5 0\n1.5 1\n1.25 2", {"step": [0, 1, 2], "?0": [2.5, 1.5, 1.25]}),
    ],
)
def test_what_other_programs_print(text, expected):
    assert contents(parse_history(text)) == expected


def test_a_label_after_a_count_of_epochs_is_kept():
    history = parse_history("epoch 1/30  cost=26.5  slope=6.2\nepoch 2/30  cost=11.2  slope=10.1")
    assert {each.label for each in history.series} == {"cost", "slope"}
