"""The Lessons menu."""

from costfit_gui.ui.actions.feature import Feature


class ClassroomActions(Feature):
    pass
