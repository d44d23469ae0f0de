"""What a lab holds for a class: the handout's terms, the student, and their answers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Classroom:
    student_name: str = ""
    student_id: str = ""
