"""Small lessons, written on the spot."""

from costfit_gui.lessons.reading import parse_lesson

THREE_POINTS = 'data = "three-points"\nalpha = 0.1'


def source(task, setup=THREE_POINTS):
    return f"""id = "trial"
title = "Trial"
[setup]
{setup}
[[page]]
title = "Page"
text = "Words."
[[page.task]]
id = "task"
ask = "Well?"
{task}
"""


def only_task(task, setup=THREE_POINTS):
    return next(parse_lesson(source(task, setup)).tasks)
