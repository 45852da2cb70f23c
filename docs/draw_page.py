"""Takes page.png, the README's picture of what `opscan list --format html` gives.

usage: python -m docs.draw_page PAGE.html
"""

import sys
from pathlib import Path

from tests.support.browser import headless_chromium
from tests.support.tree import PROJECT

with headless_chromium() as browser:
    page = browser.new_page(viewport={"width": 1280, "height": 680})
    page.goto(Path(sys.argv[1]).resolve().as_uri() + "#q=rms_norm&lang=en")
    page.screenshot(path=PROJECT / "docs" / "page.png")
