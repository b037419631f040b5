"""A book as one HTML file."""

from base64 import b64encode
from hashlib import sha256

from projections.media_types import media_type
from projections.publishing.formats import Format, Job
from projections.publishing.layout import lay_out
from projections.publishing.pictures import Pictures
from projections.publishing.templating import STYLE, fill
from projections.story.document import Book


def allowing(source: str) -> str:
    """How a content security policy names one inline style or script."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


POLICY = f"default-src 'none'; img-src data:; style-src {allowing(STYLE)}"


class Html(Format):
    label = "HTML"
    media_type = "text/html"
    policy = POLICY

    def render(self, job: Job) -> dict[str, bytes]:
        return {job.file_name: _page(job.book, job.pictures, job.server).encode()}


def _page(book: Book, pictures: Pictures, server: str) -> str:
    """Each passage links to its step in the replay on `server`."""
    layout = lay_out(book, pictures)
    sources = {
        name: f"data:{media_type(name)};base64,{b64encode(content).decode()}"
        for name, content in pictures.files.items()
    }
    return fill(
        "book.html",
        book=layout,
        sources=sources,
        server=server.rstrip("/"),
        style=STYLE,
        policy=POLICY,
    )
