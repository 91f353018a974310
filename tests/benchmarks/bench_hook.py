"""The hook as a whole process, taking turns with the npm package cc-safety-net on the same events.

This imports little, because a child's peak memory is never reported as less than its parent's.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

PEER = "cc-safety-net@2.4.5"
OURS = [Path(sys.executable).with_name("epistemics"), "hook", "claude-code"]
ROUNDS = 21
CALLS = [  # what it stands for, whether we ask, the tool, and its input
    ("reads", False, "Bash", {"command": "git log --oneline -5 | grep -i fix"}),
    ("no check applies", False, "Bash", {"command": "make test"}),
    ("an edit", False, "Edit", {"file_path": "m2.py", "old_string": "x", "new_string": "y"}),
    ("probes a removal", False, "Bash", {"command": "rm m2.py"}),
    ("probes a checkout", False, "Bash", {"command": "git checkout -- m2.py"}),
    ("probes a commit", False, "Bash", {"command": "git add -A && git commit -m Save"}),
    ("a question", True, "Bash", {"command": "git reset --hard"}),
]


def run(argv, event, env):
    """Milliseconds on the clock and of CPU, peak megabytes, and whether it refused. Each call has a new session."""
    text = json.dumps(event | {"session_id": os.urandom(8).hex()}).encode()
    start = time.perf_counter()
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=event["cwd"], env=env) as child:
        child.stdin.write(text)
        child.stdin.close()
        printed = child.stdout.read()
        _, status, used = os.wait4(child.pid, 0)
    assert status == 0 and b"could not check" not in printed, printed
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return (time.perf_counter() - start) * 1e3, (used.ru_utime + used.ru_stime) * 1e3, megabytes, bool(printed)


def project(folder, env):
    folder.mkdir()
    for n in range(200):
        (folder / f"m{n}.py").write_text(f"x = {n}\n")
    script = "git init -q && git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Start"
    subprocess.run(f"{script} && echo 'y = 1' >> m1.py", shell=True, cwd=folder, env=env, check=True)
    return folder


def compare(scratch):
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", scratch, PEER], check=True)
    peer = [scratch / "node_modules/.bin/cc-safety-net", "hook", "--claude-code"]
    env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    place = {"hook_event_name": "PreToolUse", "cwd": str(project(scratch / "project", env))}
    print(f"{'':<18}{'ours: ms, CPU, MB':>20}{'peer: ms, CPU, MB':>22}   ratio (CPU)")
    for name, asks, tool, input in reversed(CALLS):  # The question comes first, and so makes the store.
        event = place | {"tool_name": tool, "tool_input": input}
        _, *turns = [(run(OURS, event, env), run(peer, event, env)) for _ in range(ROUNDS + 1)]
        ours, theirs = ([median(column) for column in zip(*side, strict=True)] for side in zip(*turns, strict=True))
        assert ours[3] == asks
        cells = "  ".join("{:8.0f}{:6.0f}{:6.1f}".format(*side) for side in (ours, theirs))
        print(f"{name:<18}{cells}   {ours[0] / theirs[0]:.2f} ({ours[1] / theirs[1]:.2f})", flush=True)


if __name__ == "__main__":
    if shutil.which("npm") is None:
        print("The hook is not measured: its peer needs npm.")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(scratch).resolve())
