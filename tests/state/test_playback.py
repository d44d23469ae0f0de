import pytest
from PySide6.QtCore import QObject

from costfit_gui.state.running import playback


@pytest.mark.parametrize("steps", [20, 500, 100_000, 10_000_000])
def test_a_run_starts_slowly_and_plays_in_about_five_seconds(qtbot, monkeypatch, steps):
    now, owner = 0.0, QObject()
    monkeypatch.setattr(playback, "perf_counter", lambda: now)
    cursor = playback.Playback(owner)
    cursor.set_length(steps, is_growing=False)
    cursor.play(0)
    while cursor.is_playing:
        now += 0.03
        cursor._tick()
        assert now > 0.6 or cursor.step <= 6
    assert now == pytest.approx(5, abs=0.1)
    assert cursor.step == steps
