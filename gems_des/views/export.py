"""The application as one HTML file that needs no server and no network."""

import re
from io import StringIO

import panel as pn
from bokeh.document import Document
from panel.io.model import add_to_doc
from panel.io.resources import set_resource_mode
from panel.io.save import save
from panel.viewable import Viewable
from pyviz_comms import Comm

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob: data:; "
    "script-src-attr 'none'; style-src 'unsafe-inline' data: blob:; "
    "img-src data: blob:; font-src data:; connect-src data: blob:"
)


def offline_html(page: Viewable, title: str) -> str:
    """The browser itself is told to refuse any request, whatever a page may hold."""
    text = StringIO()
    document = Document()
    with pn.config.set(inline=True), set_resource_mode("inline"):
        add_to_doc(page.get_root(document, Comm()), document, hold=True)
        # Or Bokeh would walk all its models again for each stylesheet that is put inline.
        with document.models.freeze():
            save(document, text, title=title, resources="inline")
    head, body = text.getvalue().split("<head>", 1)
    body = re.sub(r'<link rel="[^"]*icon"[^>]*>', "", body)
    policy = (
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    )
    return f'{head}<head>{policy}<link rel="icon" href="data:,">{body}'
