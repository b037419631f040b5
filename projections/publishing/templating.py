"""The templates that the HTML file and the EPUB share."""

from importlib.resources import files

from jinja2 import Environment, PackageLoader

from projections.model.player_text import CONTROL
from projections.publishing.language import direction_of
from projections.story.inline_markdown import runs_as_html

STYLE = (files("projections.publishing") / "templates" / "book.css").read_text("utf-8")

_templates = Environment(
    loader=PackageLoader("projections.publishing"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(html=runs_as_html, direction=direction_of)


def fill(template: str, **values: object) -> str:
    return CONTROL.sub("", _templates.get_template(template).render(values))
