"""The plainest deletions, shell calls and SQL in `python -c` and `node -e`: those whose arguments are spelt out."""

import ast
import re
import shlex
import warnings
from collections.abc import Iterator

_REMOVERS = {"rmtree": "rm -r --", "remove": "rm --", "unlink": "rm --"}
_RUNNERS = ("system", "run", "call", "check_call", "check_output", "Popen")
_EXECUTORS = ("execute", "executescript", "exec_driver_sql")
_CONNECTS = re.compile(r"""(?:connect|create_engine|Database\w*|connectionString)[(:]\s*['"]([^'"]+)""")
_NODE_SQL = re.compile(r"""\.(?:exec|query|prepare|run)\(\s*(['"`])([^$]+?)\1\s*[,)]""")
_NODE = re.compile(r"""\b(?:(rmSync|rmdirSync|unlinkSync)|execSync)\(\s*(['"`])([^'"`$]+)\2""")


def python(code: str) -> Iterator[str]:
    """As shell text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        if name in _EXECUTORS and call.args:
            texts = (node.value for node in ast.walk(call.args[0]) if isinstance(node, ast.Constant))
            if (statement := next(texts, None)) and not isinstance(call.args[0], ast.JoinedStr | ast.BinOp):
                yield _through_a_client(code, str(statement))
        owner = getattr(call.func, "value", None)
        # Either os.remove("x"), or Path("x").unlink().
        arguments = owner.args if isinstance(owner, ast.Call) else call.args
        if not arguments or getattr(owner, "id", "os") not in ("os", "shutil", "subprocess"):
            continue
        try:
            first = ast.literal_eval(arguments[0])
        except (ValueError, TypeError):
            continue
        if name in _REMOVERS and isinstance(first, str):
            yield f"{_REMOVERS[name]} {shlex.quote(first)}"
        elif name in _RUNNERS and isinstance(first, str | list):
            yield first if isinstance(first, str) else shlex.join(map(str, first))


def node(code: str) -> Iterator[str]:
    for removes, _, text in _NODE.findall(code):
        yield f"rm -r -- {shlex.quote(text)}" if removes else text
    yield from (_through_a_client(code, statement) for _, statement in _NODE_SQL.findall(code))


def _through_a_client(code: str, statement: str) -> str:
    address = found[1] if (found := _CONNECTS.search(code)) else ""
    if "sqlite" in code and "://" not in address and address:
        return shlex.join(["sqlite3", address, statement])
    return shlex.join(["psql", address, "-c", statement])
