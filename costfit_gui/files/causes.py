"""Says in plain words why the system would not read or write a file."""

import errno

from costfit_gui.words.language import _


def reading_cause(error: OSError | MemoryError) -> str:
    match error:
        case MemoryError():
            return _(
                "This computer does not have enough free memory for it. Close other programs, and try again."
            )
        case FileNotFoundError():
            return _("There is no such file.")
        case PermissionError():
            return _("It is locked by another program, or you have no permission to read it.")
    return _reported(error)


def writing_cause(error: OSError) -> str:
    match error.errno:
        case errno.ENOSPC | errno.EDQUOT | errno.EFBIG:
            return _("The disk is full: free some space, or choose another disk.")
        case errno.EACCES | errno.EPERM | errno.EROFS:
            return _(
                "The folder or file is read-only, or another program has the file open. "
                "Close that program, or save somewhere else."
            )
        case errno.ENOENT | errno.ENOTDIR:
            return _("There is no such folder.")
        case errno.EISDIR:
            return _("It is a folder or a device, not a file.")
    return _reported(error)


def _reported(error: OSError) -> str:
    return _("The system reports: {reason}.").format(reason=error.strerror or error)
