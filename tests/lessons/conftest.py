import pytest

from costfit_gui.files.examples import example_lab
from costfit_gui.lessons.course import Course


@pytest.fixture
def course():
    return Course(example_lab("houses"))
