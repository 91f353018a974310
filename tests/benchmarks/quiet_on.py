"""How often the fit checks question a well-kept project's own files, and whether they find planted misfits.

    python -m tests.benchmarks.quiet_on [--sample N] PROJECT_FOLDER...

Each text file is offered as a new change to a copy of its project that lacks it. No code of the project is run.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from epistemics.adapters.evaluators import fit
from epistemics.adapters.evaluators.fit import languages
from epistemics.adapters.evaluators.fit.layout import role
from epistemics.adapters.evaluators.fit.report import EVERY_CHECK
from epistemics.adapters.workspace.text import text_or_none
from tests.support import Repo

MOST_ASKED = 0.03
HOSTS = 3  # files of each project that a misfit is planted in
# For each language, the check that should object, and the lines that are added to a file.
PLANTS = {
    "Python": {
        "undeclared-dependency": "import humanfriendly\n",
        "runtime-version": "from string import templatelib\n",
    },
    "JavaScript": {
        "undeclared-dependency": 'import("left-pad");\n',
        "runtime-version": "Promise.try(() => 1);\n",
    },
}


def offer(root, path):
    """The base is an empty commit. The checks take their context from the working tree, so only `path` is new."""
    return fit.review(root, "HEAD", [path])


def planted(root, paths):
    """Whether each was found. Where a project states no runtime or no dependencies, there is no misfit to plant."""
    hosts = [path for path in paths if role(path) == "source" and languages.kind(path) in PLANTS and ".d." not in path]
    for path in hosts[:HOSTS]:
        original, kind = (root / path).read_bytes(), languages.kind(path)
        for check, lines in PLANTS[kind].items():
            (root / path).write_bytes(original + b"\n" + lines.encode())
            report = offer(root, path)
            if ": the project does not " not in report.doubts.get((check, path), ""):
                yield path, check, any(key.startswith(check) for key in report.findings)
        (root / path).write_bytes(original)


def measure(folder, sample):
    tally = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo(root := Path(scratch, "work")).commit()
        shutil.copytree(folder, root, symlinks=True, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        paths = repo.sh("git add -A && git ls-files -z").split("\0")
        paths = [path for path in paths if languages.kind(path) and not (root / path).is_symlink()]
        random.Random(0).shuffle(paths)
        paths = [path for path in paths if text_or_none(root / path)]
        for path in paths[:sample]:
            report = offer(root, path)
            tally.update(offered=1, asked=bool(report.findings), unread=(EVERY_CHECK, path) in report.doubts)
            for finding in report.findings.values():
                print(f"  {finding.check}: {finding.description} [{finding.in_result[0].quote[:80]}]")
        for path, check, found in planted(root, paths):
            tally.update(planted=1, found=found)
            if not found:
                print(f"  missed: {check} in {path}")
    return tally


def line(name, tally):
    asked = f"{tally['asked']} of {tally['offered']} files raise a question, {tally['unread']} could not be read"
    return f"{name}: {asked}; {tally['found']} of {tally['planted']} planted misfits found"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, help="offer at most this many files of each project")
    options, total = parser.parse_args(), Counter()
    for folder in options.folders:
        total.update(tally := measure(folder, options.sample))
        print(line(folder.name, tally), flush=True)
    print(line("In all", total))
    return total["asked"] > MOST_ASKED * total["offered"]


if __name__ == "__main__":
    sys.exit(main())
