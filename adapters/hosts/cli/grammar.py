"""The commands, their arguments and their help."""

import argparse
import textwrap
from collections.abc import Sequence
from typing import NoReturn

from epistemics import __version__
from epistemics.fsm.errors import BadInput

EXAMPLES = {
    "gap": [
        "gap -- git reset --hard",
        "gap --said 'tidy up' --session work -- 'cd docs && rm -rf drafts'",
        "gap --plan PLAN.md --boundary implementation",
    ],
    "contextualize": [
        "contextualize",
        "contextualize src --base main",
        "contextualize --base origin/main --format github --fail-on significant",
        "contextualize --result report.md --context brief.md --evaluator host",
    ],
    "answer": ["answer RUN ask-2 revise --text 'stash my edits first'", "answer RUN ask-2 exit"],
    "reply": ["""reply RUN adapt-4 --data '{"summary": "Declared PyYAML."}'""", "reply RUN scan-1 --data @scan.json"],
    "resume": ["resume RUN"],
    "show": ["show RUN --json"],
    "runs": ["runs --waiting"],
    "log": ["log RUN > run.jsonl"],
    "replay": ["replay run.jsonl"],
    "diagram": ["diagram syneidesis --run RUN --format dot | dot -Tsvg > run.svg"],
    "checks": ["checks"],
    "report": ["report"],
    "inbox": ["inbox"],
    "why": ["why RUN"],
    "pause": ["pause 20m", "pause 0"],
    "stats": ["stats"],
    "install": ["install claude-code", "install claude-code --scope project"],
    "uninstall": ["uninstall claude-code"],
    "doctor": ["doctor"],
    "hook": ["hook claude-code"],
    "mcp": ["mcp"],
    "eval": ["eval --evaluator openai-chat:NAME", "eval cases.jsonl --evaluator embedded"],
    "serve": ["serve", "serve --store postgresql://db/epistemics --public-url https://ask.example.com --deadline 4h"],
    "token": ["token create nightly-job --role agent", "token list", "token revoke nightly-job"],
    "export": ["export > record.jsonl"],
    "prune": ["prune --older-than 90d"],
}
EVALUATORS = "embedded (default), host or PROVIDER:MODEL; or several, as in embedded,host"
STATUSES = "exit status: 0 proceed, 1 fault, 2 bad input, 3 waiting, 4 ended without clearance"

# These take any text, even text that looks like a flag.
_TEXT_FLAGS = ("--said", "--text", "--session")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}; see `{self.prog} --help`")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """We split at the first `--` ourselves, because argparse would also drop the one in `git checkout -- file`."""
    ours, rest = [], list(argv)
    while rest and (word := rest.pop(0)) != "--":
        ours.append(f"{word}={rest.pop(0)}" if word in _TEXT_FLAGS and rest else word)
    arguments, unknown = _parser().parse_known_args(ours or ["--help"])
    if unknown or (rest and "words" not in arguments):
        hint = (
            "put -- before the action" if arguments.command == "gap" else f"see `epistemics {arguments.command} --help`"
        )
        raise BadInput(f"unrecognized arguments: {' '.join(unknown or rest)}; {hint}")
    arguments.words = [*getattr(arguments, "words", ()), *rest]
    return arguments


def _parser() -> argparse.ArgumentParser:
    common = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("--json", action="store_true", help="print JSON, and never ask on the terminal")
    common.add_argument("--store", metavar="URL", help="sqlite:///PATH or postgresql://… (default: your data folder)")
    common.add_argument("--server", metavar="URL", help="keep runs on this service (token: EPISTEMICS_TOKEN)")
    common.add_argument("--verbose", action="store_true", help="write each transition to standard error")

    parser = _Parser(
        prog="epistemics",
        description="Ask the right question at the right moment: before an action, and after the work.",
        epilog=_epilog(
            [examples[0] for examples in EXAMPLES.values()][:4] + EXAMPLES["inbox"] + EXAMPLES["install"][:1]
        )
        + f"\n\n{STATUSES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        parents=[common],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"epistemics {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, *positionals: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name,
            help=purpose,
            description=textwrap.fill(f"{purpose[0].upper()}{purpose[1:]}."),
            epilog=_epilog(EXAMPLES[name]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            parents=[common],
            allow_abbrev=False,
        )
        for positional in positionals:
            sub.add_argument(positional, metavar=positional.upper())
        return sub

    gap = command("gap", "before an action, ask about what it would put at risk")
    gap.add_argument("words", metavar="-- ACTION", nargs="*", help="one argument is shell text, several are an argv")
    gap.add_argument("--plan", metavar="FILE", help="check a plan instead of an action")
    gap.add_argument("--boundary", type=str.lower, choices=["implementation", "phase", "commit"], help="of the plan")
    gap.add_argument("--host-approves-plan", action="store_true", help="leave it to the host to confirm the scope")

    fit = command("contextualize", "after the work, ask where it does not fit its context")
    fit.add_argument("words", metavar="PATH", nargs="*", help="judge only this part of the repository's change")
    fit.add_argument("--base", metavar="REV", help="measure the change from this commit (default: HEAD)")
    fit.add_argument("--result", metavar="FILE", help="judge this text instead of a change")
    fit.add_argument("--context", metavar="FILE", help="what the result has to fit")
    fit.add_argument("--auto", action="store_true", help="an automatic check: silent unless something does not fit")
    fit.add_argument(
        "--skip",
        metavar="REASON",
        choices=["specified", "approved", "mechanical", "read-only", "context-gathered"],
        help="with --auto, why no check is needed: %(choices)s",
    )
    fit.add_argument("--format", type=str.lower, choices=["sarif", "github"], help="for CI: list, and ask nothing")
    fit.add_argument(
        "--fail-on",
        type=str.lower,
        choices=["minor", "significant", "critical"],
        help="with --format, exit 4 at or above this severity",
    )
    for starter in gap, fit:
        starter.add_argument("--said", metavar="TEXT", default="", help="what the user asked for")
        starter.add_argument("--session", metavar="ID", help="runs in one session remember each other's answers")
        starter.add_argument("--cwd", metavar="DIR", default=".", help="where the work is, and where file names start")
        starter.add_argument("--evaluator", metavar="NAMES", help=EVALUATORS)

    answer = command("answer", "answer a waiting question", "run", "request")
    answer.add_argument("option", metavar="OPTION", nargs="?", help="an option's id, exit, silence or dismiss-all")
    answer.add_argument("--text", help="your own words, with an option or in place of one")

    reply = command("reply", "reply to a scan, assess or adapt request", "run", "request")
    reply.add_argument("--data", metavar="JSON|@FILE|-", required=True)

    resume = command("resume", "go on with a run that waits, or that stopped at a fault", "run")
    for adapting in fit, answer, resume:
        adapting.add_argument("--editor", metavar="NAME", help="embedded (on a terminal), none or PROVIDER:MODEL")
    for dismissing in gap, fit, answer:
        dismissing.add_argument("--remember", action="store_true", help="write what you dismiss to epistemics.toml")
    command("show", "print where a run stands", "run")
    runs = command("runs", "list runs, newest first")
    runs.add_argument("--waiting", action="store_true", help="only those that wait")
    runs.add_argument("--session", metavar="ID", help="only those of this session")
    runs.add_argument("--limit", metavar="N", type=int, default=50, help="at most this many (default: 50)")
    command("log", "print a run's log, as JSON Lines", "run")
    command("replay", "check a log (- for standard input) against a fresh machine", "file")
    diagram = command("diagram", "draw the machine of syneidesis (gap) or epharmoge (contextualize)", "protocol")
    diagram.add_argument("--run", help="mark the path that this run took")
    diagram.add_argument("--format", type=str.lower, choices=["mermaid", "dot"], default="mermaid")
    checks = command("checks", "list the embedded checks, with your team's own and what it ignores")
    report = command("report", "list the kinds of misfit that keep coming up in a project")
    for listing in checks, report:
        listing.add_argument("--cwd", metavar="DIR", default=".", help="the project (default: here)")

    inbox = command("inbox", "answer whatever waits")
    inbox.add_argument("--session", metavar="ID", help="only what waits in this session")
    command("why", "explain a run's questions in plain words", "run")
    command("pause", "let the hook hold nothing for a while; 0 ends a pause", "duration")
    command("stats", "count what each check has asked, and how it was answered")
    for name, purpose in ("install", "add the hook and the skills to a host"), ("uninstall", "take them out again"):
        setup = command(name, purpose)
        setup.add_argument("host", type=str.lower, choices=["claude-code"])
        setup.add_argument("--scope", type=str.lower, choices=["user", "project"], default="user")
    command("doctor", "try the installed hook from end to end")
    command("hook", "take one event of a host on standard input").add_argument("host", choices=["claude-code"])
    command("mcp", "serve MCP on standard input and output")

    measure = command("eval", "measure an evaluator on labelled cases")
    measure.add_argument("corpus", metavar="CORPUS", nargs="?", help="JSON Lines (default: the cases that we ship)")
    measure.add_argument("--evaluator", metavar="NAMES", help=EVALUATORS)
    serve = command("serve", "run the service, with its web inbox")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=int, default=8750, help="default: %(default)s")
    serve.add_argument("--public-url", metavar="URL", help="where people reach it, for links and cookies")
    serve.add_argument("--webhook", metavar="URL", action="append", default=[], help="tell this address of questions")
    serve.add_argument("--deadline", metavar="TIME", help="after this long, an unanswered gap is silence")
    token = command("token", "create, list or revoke the service's tokens")
    token.add_argument("verb", type=str.lower, choices=["create", "list", "revoke"])
    token.add_argument("name", metavar="NAME", nargs="?", help="who holds it, as the log will say")
    token.add_argument("--role", type=str.lower, choices=["agent", "reviewer"], help="agents ask, reviewers answer")
    command("export", "print every run's log, as JSON Lines that replay")
    prune = command("prune", "delete runs that ended long ago")
    prune.add_argument("--older-than", metavar="AGE", required=True, help="such as 90d")
    for used_by_skills in gap, fit, reply:
        used_by_skills.add_argument(
            "--claude-code", action="store_true", help="print JSON for the model, and take --said as only its word"
        )
    return parser


def _epilog(examples: Sequence[str]) -> str:
    return "examples:\n" + "\n".join(f"  epistemics {example}" for example in examples)
