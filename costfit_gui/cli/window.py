"""`costfit [FILE]` opens the window."""

from dataclasses import replace
from pathlib import Path

from costfit_gui import __version__
from costfit_gui.cli import COMMANDS, importing
from costfit_gui.cli.opening import is_saved_lab, read_options, with_added_columns, with_fit_options
from costfit_gui.cli.options import Parser, add_fit_options, add_results_options, given
from costfit_gui.core.lab.lab import Lab, default_model
from costfit_gui.settings.descent import FIT


def main(arguments: list[str]) -> int:
    commands = "\n".join(f"  costfit {name:<14} {purpose}" for name, purpose in COMMANDS.items())
    parser = Parser("", "Open the window, on FILE if one is given.", f"other commands:\n{commands}")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table or a saved lab")
    parser.add_argument("--version", action="version", version=f"costfit {__version__}")
    add_fit_options(parser)
    add_results_options(parser)
    options = parser.parse_args(arguments)
    reading = read_options(options)

    with importing():
        from costfit_gui.ui.shell.app import run_application
        from costfit_gui.ui.shell.shell import Shell

    def adjusted(lab: Lab) -> Lab:
        """Applies the options. As in `costfit fit`, a table's model options start from a linear model."""
        sets_model = any(each.path.startswith("model.") for each in given(options, FIT))
        is_table = options.file and not is_saved_lab(options.file)
        lab = with_added_columns(lab, options)[0]
        lab = replace(lab, model=default_model(lab.table)) if sets_model and is_table else lab
        return with_fit_options(lab, options)[0]

    def prepare(shell: Shell) -> None:
        if options.file:
            shell.services.opener.open_path(options.file, reading, adjusted)
        else:
            shell.session.edit("", adjusted)

    return run_application(prepare)
