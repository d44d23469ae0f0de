"""Several desks that save into one marking file."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from costfit_gui.lessons.desk import reviews
from costfit_gui.lessons.desk.reviews import (
    Conflict,
    CreditKey,
    Reviews,
    WrittenAnswerKey,
    load_reviews,
    merge_reviews,
)

KIM, LEE = (WrittenAnswerKey(each, "week", "why", "Because.") for each in ("1", "2"))


class MarkingWindow:
    def __init__(self, folder):
        self.path = folder / "handout.costfit"
        self.seen = load_reviews(self.path, "id")

    def save(self, kind, subject, value):
        ours = self.seen.with_entries({(kind, subject): value})
        self.seen, conflicts = merge_reviews(self.path, "id", self.seen, ours)
        return conflicts


def saved(folder):
    return {
        entry: value for entry, value in MarkingWindow(folder).seen.entries().items() if value is not None
    }


def test_changes_to_different_things_are_all_kept(tmp_path):
    first, second = MarkingWindow(tmp_path), MarkingWindow(tmp_path)
    changes = {
        ("points", KIM): 1,
        ("comment", KIM): "Good",
        ("points", LEE): 0,
        ("counted", "1"): "a.costfit",
        ("credited", CreditKey("b.costfit", "1")): "2",
    }
    for number, (entry, value) in enumerate(changes.items()):
        assert (second if number % 2 else first).save(*entry, value) == []
    assert saved(tmp_path) == changes


@pytest.mark.parametrize("theirs", [2, None])
def test_a_change_that_this_desk_has_not_seen_is_not_overwritten(tmp_path, theirs):
    (first := MarkingWindow(tmp_path)).save("points", KIM, 1)
    second = MarkingWindow(tmp_path)
    first.save("points", KIM, theirs)
    assert second.save("points", KIM, 0.5) == [Conflict(("points", KIM), 0.5, theirs)]
    assert saved(tmp_path).get(("points", KIM)) == theirs
    assert second.save("points", KIM, 0.5) == [] and saved(tmp_path) == {("points", KIM): 0.5}


def test_cleared_points_stay_cleared_and_lost_ones_come_back(tmp_path):
    (first := MarkingWindow(tmp_path)).save("points", KIM, 1)
    second = MarkingWindow(tmp_path)
    first.save("points", KIM, None)
    second.save("points", LEE, 2)
    assert saved(tmp_path) == {("points", LEE): 2}
    reviews.reviews_path(first.path).unlink()
    second.save("comment", KIM, "Good")
    assert saved(tmp_path) == {("points", LEE): 2, ("comment", KIM): "Good"}


def test_desks_that_save_at_the_same_moment_lose_nothing(tmp_path):
    def mark(name):
        desk = MarkingWindow(tmp_path)
        for number in range(10):
            desk.save("points", WrittenAnswerKey(name, "week", "why", str(number)), 1)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(mark, "abc"))
    assert len(saved(tmp_path)) == 30


def test_a_lock_from_a_crash_is_taken_over_and_an_earlier_handouts_marking_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(reviews, "LOCK_TRIES", 2)
    desk, earlier = MarkingWindow(tmp_path), Reviews(counted={"1": "a.costfit"})
    merge_reviews(desk.path, "earlier", Reviews(), earlier)
    (tmp_path / ".handout.marking.json.lock").touch()
    desk.save("points", KIM, 1)
    assert saved(tmp_path) == {("points", KIM): 1} and load_reviews(desk.path, "earlier") == earlier
    assert [path.name for path in tmp_path.iterdir()] == ["handout.marking.json"]
