"""The application as one HTML file that needs no server and no network."""

import re
from io import StringIO

import panel as pn
from panel.viewable import Viewable

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob: data:; "
    "script-src-attr 'none'; style-src 'unsafe-inline' data: blob:; "
    "img-src data: blob:; font-src data:; connect-src data: blob:"
)


def offline_html(page: Viewable, title: str) -> str:
    """The browser itself is told to refuse any request, whatever a page may hold."""
    text = StringIO()
    with pn.config.set(inline=True):
        page.save(text, title=title, resources="inline")
    head, body = text.getvalue().split("<head>", 1)
    body = re.sub(r'<link rel="[^"]*icon"[^>]*>', "", body)
    policy = (
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    )
    return f'{head}<head>{policy}<link rel="icon" href="data:,">{body}'
