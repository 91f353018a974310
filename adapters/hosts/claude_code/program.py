"""This installation's command line, as the host's shell needs it. It need not be on the host's PATH."""

import shlex
import shutil
import sys
from pathlib import Path


def command(*words: str, server: str = "") -> str:
    beside = shutil.which("epistemics", path=Path(sys.executable).parent)
    found = beside or (sys.argv[0] if Path(sys.argv[0]).stem == "epistemics" else shutil.which("epistemics"))
    program = Path(found).absolute().as_posix() if found else "epistemics"
    return shlex.join([program, *words, *(("--server", server) if server else ())])
