"""The HTML templates of the slides and the printed book."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cvcompanion.publishing.assets import MATHJAX_SCRIPT

_TEMPLATES = Environment(
    loader=PackageLoader("cvcompanion.publishing"), autoescape=True, undefined=StrictUndefined
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(mathjax=MATHJAX_SCRIPT, **values)
