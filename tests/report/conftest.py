import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        links = [value for name, value in attributes if name in ("src", "href")]
        self.sources += [link for link in links if not link.startswith("#")]

    def handle_data(self, data):
        self.text += data

    @property
    def figures(self):
        """The words in each figure. Fails for a source that is not inside the page."""
        prefix = "data:image/svg+xml;base64,"
        assert all(source.startswith(prefix) for source in self.sources)
        drawings = (base64.b64decode(source.removeprefix(prefix)) for source in self.sources)
        return [" ".join("".join(ElementTree.XML(svg).itertext()).split()) for svg in drawings]


@pytest.fixture
def read_page():
    return Page
