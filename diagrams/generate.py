"""Write each machine's Mermaid source and its picture into this folder, and the picture into the web inbox too.

Run it with `make diagrams`.
"""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import epistemics

PROTOCOLS = ("syneidesis", "epharmoge")
SHIPPED = Path(__file__).parent.parent / "adapters/hosts/http/web/pictures"


def stamp(protocol: str) -> str:
    """Graphviz versions draw differently, so a picture is known to be current by the source that it was drawn from."""
    source = epistemics.diagram(protocol, format="dot")
    return f"<!-- drawn from DOT with SHA-256 {hashlib.sha256(source.encode()).hexdigest()} -->\n"


def picture(source: str) -> str:
    return subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, encoding="utf-8", check=True).stdout


if __name__ == "__main__":
    if shutil.which("dot") is None:
        sys.exit("The pictures need Graphviz; install it, so that `dot` is on PATH.")
    for protocol in PROTOCOLS:
        file = Path(__file__).with_name(protocol)
        file.with_suffix(".mmd").write_text(epistemics.diagram(protocol), encoding="utf-8")
        drawn = picture(epistemics.diagram(protocol, format="dot"))
        for folder in (file.parent, SHIPPED):
            (folder / f"{protocol}.svg").write_text(drawn + stamp(protocol), encoding="utf-8")
