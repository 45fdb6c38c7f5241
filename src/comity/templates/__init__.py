"""HTML templates. Everything that is filled into them is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from comity.highlights import pieces

environment = Environment(
    loader=PackageLoader("comity"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
environment.globals["pieces"] = pieces
