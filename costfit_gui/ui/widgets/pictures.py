"""Pictures of panels, as PNG files and on the clipboard."""

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from costfit_gui.files.atomic import atomic_write
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.widgets.dialogs import ask_save_path
from costfit_gui.words.language import UserError, _


def copy_picture(image: QImage) -> None:
    QGuiApplication.clipboard().setImage(image)


def save_picture(parent: QWidget, session: Session, image: QImage, name: str) -> None:
    path = ask_save_path(parent, _("Save as PNG"), f"{name}.png", _("PNG picture"))
    if path is None:
        return
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload,unused-ignore]
    try:
        with atomic_write(path) as file:
            file.write(buffer.data().data())
    except UserError as error:
        session.notify("export", Notice(str(error), "error"))
