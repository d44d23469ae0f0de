"""Opening and saving."""

from collections.abc import Callable
from pathlib import Path

from costfit_gui.core.lab import Lab
from costfit_gui.files.reading import Reading, ReadOptions, read_table
from costfit_gui.state.jobs import Job
from costfit_gui.ui.actions.feature import Feature


class Files(Feature):
    def open_path(self, path: Path, options: ReadOptions | None = None, adjust: Callable[[Lab], Lab] = lambda lab: lab) -> None:
        """Open a table or a lab. `adjust` sets the command line's options, and may raise Refusal or UserError."""

        def accept(reading: Reading) -> None:
            self.replace_data(lambda lab: adjust(lab.with_new_data(reading.table, path.name)))

        Job(self).start(lambda task: read_table(path, options or ReadOptions(), task.checkpoint), accept)

    def replace_data(self, change: Callable[[Lab], Lab]) -> bool:
        """Put other data in the Fit workspace, unless that would lose work that the user wants to keep."""
        self.session.runners["fit"].reset()
        self.session.show_workspace("fit")
        return self.session.edit("", change)
