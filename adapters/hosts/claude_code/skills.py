"""The text of `/gap` and `/contextualize`."""

from epistemics.adapters.hosts.claude_code.program import command
from epistemics.adapters.hosts.prompts import PURPOSES, prompt

MARK = "<!-- Written by `epistemics install`, which will replace it. -->"

_STARTS = {
    "gap": ("--said 'WHAT THE USER ASKED FOR' -- 'THE ACTION'", "For a plan, end with `--plan FILE` instead."),
    "contextualize": ("", "That takes the uncommitted change. For other work, add `--result FILE --context FILE`."),
}
_MEANS = """It is about: $ARGUMENTS (if that is empty, the work at hand). Start with

    {start} --evaluator embedded,host --session ${{CLAUDE_SESSION_ID}} {rest}

{variant} Each command prints a step as JSON; exit status 3 only means that it waits. Reply to a request with

    {reply} --data 'JSON'

For an `ask`, call AskUserQuestion with exactly the step's `ask_user_question`. You are then told what is next."""


def skill(name: str, server: str) -> str:
    rest, variant = _STARTS[name]
    start = command(name, "--claude-code", server=server)
    reply = command("reply", "RUN", "REQUEST", "--claude-code", server=server)
    means = _MEANS.format(start=start, rest=rest, variant=variant, reply=reply)
    return f"---\nname: {name}\ndescription: {PURPOSES[name]}\n---\n{MARK}\n\n{prompt(name, means)}"
