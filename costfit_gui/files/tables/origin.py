"""Remembers where a table came from, so that it can be read again in another way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from costfit_gui.core.pacing import Checkpoint
from costfit_gui.files.tables import Reading, ReadOptions, read_table, read_text
from costfit_gui.words.language import _


@dataclass(frozen=True)
class Origin:
    """The file or pasted text that a table came from, and the options to read it with."""

    content: Path | str
    """This is a file's path, or the pasted text itself."""
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def title(self) -> str:
        return self.path.name if self.path else _("Pasted table")

    def read(self, checkpoint: Checkpoint, progress: Callable[[float], None]) -> Reading:
        if isinstance(self.content, Path):
            return read_table(self.content, self.options, checkpoint, progress)
        return read_text(self.content, self.options, checkpoint, progress)
