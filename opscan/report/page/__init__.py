"""`opscan list --format html`: one page that needs no server and no network.

data.py     what the page shows, as JSON
page.*      the page itself, with its words in labels.js
"""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template


def as_html(data: object) -> str:
    style = _source("page.css")
    script = _source("labels.js") + _source("page.js")
    # No text from a repository can end the element that holds the data.
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(_source("page.html")).substitute(
        style=style,
        style_hash=_allowed(style),
        script=script,
        script_hash=_allowed(script),
        data=embedded,
    )


def _source(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _allowed(text: str) -> str:
    """How the page's content security policy names its own style and script."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
