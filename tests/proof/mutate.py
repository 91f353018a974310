"""Test the tests: mutate `fsm/` and `protocols/` with mutmut, and list the mutants that no test notices.

mutmut wants a package whose folders are its modules, so this works on a copy laid out as the package is installed.
Give a folder to keep that copy in, and `mutmut show NAME` there prints a mutant.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from mutmut.stats import status_by_exit_code

from tests.support import ROOT

LAYOUT = {"api": "epistemics", **{name: f"epistemics/{name}" for name in ("fsm", "protocols", "adapters")}}
BESIDE = ["tests", "diagrams", "docs", "adapters/hosts/http/web/pictures"]  # that the tests read
CONFIGURATION = f"""
[tool.mutmut]
source_paths = ["epistemics"]
only_mutate = ["epistemics/fsm/*", "epistemics/protocols/*"]
also_copy = {BESIDE}
pytest_add_cli_args_test_selection = ["tests/fsm", "tests/protocols", "tests/logs"]
pytest_add_cli_args = ["-m", "not campaign", "-p", "no:cacheprovider"]
use_git_change_detection = false
"""
KILLED = ("killed", "timeout")


def mutate(folder):
    for source, copy in (LAYOUT | {name: name for name in BESIDE}).items():
        shutil.copytree(ROOT / source, folder / copy, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    (folder / "pyproject.toml").write_text((ROOT / "pyproject.toml").read_text() + CONFIGURATION)
    # Only the plugins that these tests need: each mutant starts pytest anew.
    env = os.environ | {"STRESS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run([sys.executable, "-m", "mutmut", "run"], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
    results = (json.loads(file.read_text())["exit_code_by_key"] for file in folder.glob("mutants/**/*.py.meta"))
    return {name: status_by_exit_code[code] for result in results for name, code in result.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fates = mutate(Path(sys.argv[1] if sys.argv[1:] else scratch))
    alive = sorted(name for name, fate in fates.items() if fate not in KILLED)
    share = 1 - len(alive) / len(fates)
    print(*alive, dict(Counter(fates.values())), f"{share:.1%} of {len(fates):,} mutants were killed", sep="\n")
    sys.exit(share < 0.9 or any(".guards." in name for name in alive))
