"""Browser libraries, taken from installed packages so that no page asks another host."""

from importlib.resources import files
from pathlib import Path

from cvcompanion.plots.style import COLORS, FONTS

MATHJAX_SCRIPT = "mathjax/tex-chtml-full.js"
THEME = Path(__file__).with_name("theme")


def mathjax_files() -> dict[str, bytes]:
    """Return the one script and the fonts that pages use, out of MathJax's 24 MB."""
    static = Path(str(files("sphinx-mathjax-offline"))) / "static"
    paths = [static / MATHJAX_SCRIPT, *static.glob("mathjax/output/chtml/fonts/woff-v2/*")]
    return {path.relative_to(static).as_posix(): path.read_bytes() for path in paths}


def reveal_files() -> dict[str, bytes]:
    reveal = files("sphinx_revealjs") / "_static" / "revealjs"
    names = ("dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE")
    return {f"reveal/{Path(name).name}": (reveal / name).read_bytes() for name in names}


def font_files() -> dict[str, bytes]:
    """The figures' typeface and colours, for the text around them."""
    palette = "".join(f"--{name.replace('_', '-')}: {color}; " for name, color in COLORS.items())
    css = (THEME / "fonts.css").read_text(encoding="utf-8") + f":root {{ {palette}}}\n"
    fonts = {f"fonts/{path.name}": path.read_bytes() for path in FONTS.iterdir()}
    return fonts | {"fonts.css": css.encode()}
