"""A lab inside a lab: a student's own work during a lesson, and a handout's data."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from costfit_gui.core.basics import Checkpoint, carry_on
from costfit_gui.core.classroom import Classroom
from costfit_gui.core.lab import Lab
from costfit_gui.files.lab_file import SUFFIX, load_lab, save_lab
from costfit_gui.words.language import UserError, _

# Two of these, written as text, fit into a lab file's settings.
MOST_MEGABYTES = 20


def pack(lab: Lab, checkpoint: Checkpoint = carry_on) -> bytes:
    with TemporaryDirectory() as folder:
        path = Path(folder, "lab" + SUFFIX)
        save_lab(path, replace(lab, classroom=Classroom()), checkpoint)
        if path.stat().st_size > MOST_MEGABYTES * 1_000_000:
            cause = _(
                "Lessons and handouts can carry at most {limit} MB of your data. Open smaller data first."
            )
            raise UserError(cause.format(limit=MOST_MEGABYTES))
        return path.read_bytes()


def unpack(content: bytes, checkpoint: Checkpoint = carry_on) -> Lab:
    with TemporaryDirectory() as folder:
        path = Path(folder, "lab" + SUFFIX)
        path.write_bytes(content)
        return load_lab(path, checkpoint)
