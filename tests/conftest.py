import os

import pytest
from hypothesis import HealthCheck, settings

from costfit_gui.words.language import set_language
from tests.nudging import nudge_inputs

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Settings, logs and recovery copies go to a fresh folder, and the language is English."""
    home = tmp_path_factory.mktemp("home")
    (home / "settings.ini").write_text("[General]\nlanguage=en\ntheme=light\n")
    monkeypatch.setenv("COSTFIT_HOME", str(home))
    yield home
    set_language("en")


def pytest_addoption(parser):
    parser.addoption(
        "--nudge",
        type=int,
        metavar="SEED",
        help="move the numbers of every fit by a few units in the last place, as another processor would",
    )


@pytest.fixture(autouse=True)
def nudged_inputs(request, monkeypatch):
    if (seed := request.config.getoption("--nudge")) is not None:
        nudge_inputs(monkeypatch, seed)
