"""The instructions that make a host's own model the evaluator and the editor. The machine does the rest."""

from importlib.resources import files

PURPOSES = {
    "gap": "Before a committed action or a plan, find what nobody has noticed, and ask the user about it.",
    "contextualize": "After the work, find where a correct result does not fit its context, and ask the user about it.",
}


def prompt(protocol: str, means: str) -> str:
    """`means` says how this host starts a run, replies and asks."""
    return f"{PURPOSES[protocol]}\n\n{means}\n\n{(files(__name__) / f'{protocol}.md').read_text('utf-8')}"
