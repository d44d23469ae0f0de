"""Stores one lab as bytes inside another: a student's own work during a lesson, or a handout's data."""

from dataclasses import replace

from costfit_gui.core.lab.classroom import Classroom
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes


def pack(lab: Lab, checkpoint: Checkpoint = no_checkpoint) -> bytes:
    return lab_to_bytes(replace(lab, classroom=Classroom()), checkpoint)


def unpack(content: bytes, checkpoint: Checkpoint = no_checkpoint) -> Lab:
    return lab_from_bytes(content, checkpoint=checkpoint)
