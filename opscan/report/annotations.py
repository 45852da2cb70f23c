"""The workflow commands with which GitHub Actions annotates a line of a pull request."""

from opscan.report.plain import printable

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(severity: str, file: str, line: int, title: str, message: str) -> str:
    """One line of output.

    The severity is `error`, `warning` or `notice`, and the file starts at git's top.
    Without a file, it is about the whole run.
    """
    file = file.translate(_PROPERTY_ESCAPES)
    title = title.translate(_PROPERTY_ESCAPES)
    properties = f"file={file},line={line},title={title}" if file else f"title={title}"
    return printable(f"::{severity} {properties}::{message.translate(_MESSAGE_ESCAPES)}") + "\n"
