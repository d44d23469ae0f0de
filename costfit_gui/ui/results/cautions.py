"""The reasons not to trust a result, each with the button that answers it."""

from PySide6.QtWidgets import QWidget

from costfit_gui.core.models.losses import RelativeError
from costfit_gui.core.results.decades import suits_relative_error
from costfit_gui.core.results.results import Results
from costfit_gui.settings.descent import GUESS, LOSS
from costfit_gui.state.fitting.wild_rows import can_leave_out, leave_out
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, note_label, plain_tip, row, tool_button
from costfit_gui.words.language import _
from costfit_gui.words.results.parameters import cautions, leave_out_label

MOST_ON_GROUPS = 2
"""More warnings than this would push the groups' table out of view."""


class Cautions(QWidget):
    """Shows the warnings about a fit, with buttons that apply their fixes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._results: Results | None = None
        self.text = note_label("problem")
        self.exclude = tool_button(_("Exclude rows"), _("Leave the named rows out of the fit"), self._exclude)
        self.use_rival = tool_button(
            _("Use the other minimum"),
            _("Use the parameters of the other minimum as the guess"),
            self._use_rival,
        )
        self.use_relative = tool_button(
            _("Use relative error"),
            _("Count each error as a share of y"),
            lambda: session.choose(LOSS, RelativeError.name),
        )
        self.setLayout(
            column(self.text, row(self.exclude, self.use_rival, self.use_relative, None), spacing=0)
        )

    def show_results(self, results: Results | None) -> None:
        self._results, session = results, self._session
        sentences = cautions(results) if results else []
        self.text.setToolTip(plain_tip("\n".join(sentences)))
        if results and results.groups and len(sentences) > MOST_ON_GROUPS:
            sentences[MOST_ON_GROUPS:] = [_("Point here to read the other warnings.")]
        self.text.setText("\n".join(sentences))
        self.setVisible(bool(self.text.text()))
        if results:
            self.exclude.setVisible(bool(results.wild) and can_leave_out(session))
            self.exclude.setText(leave_out_label(results.wild) if results.wild else "")
            for button, setting, helps in (
                (self.use_rival, GUESS, results.problem.data.doubts.rival is not None and not results.groups),
                (
                    self.use_relative,
                    LOSS,
                    any(suits_relative_error(each.problem) for each in results.fits)
                    if results.groups
                    else suits_relative_error(results.problem),
                ),
            ):
                button.setVisible(helps and session.offers_fixes and not session.is_locked(setting))

    def _exclude(self) -> None:
        if self._results and self._results.wild:
            leave_out(self._session, self._results.problem, self._results.wild)

    def _use_rival(self) -> None:
        if self._results and (rival := (problem := self._results.problem).data.doubts.rival):
            values = zip(problem.names, rival.theta, strict=True)
            self._session.choose(GUESS, ", ".join(f"{name} = {value:.8g}" for name, value in values))
