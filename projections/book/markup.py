"""The templates that the HTML file and the EPUB share."""

from importlib.resources import files

from jinja2 import Environment, PackageLoader

from projections.story.inline import runs_as_html
from projections.story.text import CONTROL

STYLE = (files("projections.book") / "templates" / "book.css").read_text("utf-8")

_templates = Environment(
    loader=PackageLoader("projections.book"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.filters["html"] = runs_as_html


def fill(template: str, **values: object) -> str:
    return CONTROL.sub("", _templates.get_template(template).render(values))
