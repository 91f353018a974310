"""Cloud, cluster and hosting tools: deleting what they hold, and changing production."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from epistemics.adapters.evaluators.gap.check import Check, Finding, quoted
from epistemics.adapters.evaluators.gap.checks.aim import production, production_subject
from epistemics.adapters.evaluators.gap.probes import places
from epistemics.adapters.evaluators.gap.probes.places import Clue
from epistemics.adapters.evaluators.gap.probes.world import World
from epistemics.adapters.evaluators.gap.shell.command import Arguments, Command
from epistemics.adapters.evaluators.gap.shell.words import variable
from epistemics.adapters.evaluators.gap.target import Target
from epistemics.protocols.counting import listing

Selected = Callable[[Command, Arguments], Iterable[Clue]]


def _kube_context(command: Command, arguments: Arguments) -> Iterator[Clue]:
    switches = [step.args[-1] for step in command.earlier if "use-context" in step.args or step.program == "kubectx"]
    if switches and not arguments.has("--context", "--kube-context"):
        yield Clue("action", f"context {switches[-1]}", switches[-1])
    elif not arguments.has("--context", "--kube-context"):
        file = arguments.value("--kubeconfig") or variable(command.variables, "KUBECONFIG") or "~/.kube/config"
        yield from places.in_file(command, file.split(":")[0], r"""^current-context:\s*["']?([^\s"']+)""")


def _workspace(command: Command, arguments: Arguments) -> Iterator[Clue]:
    folder = arguments.value("--chdir") or "."
    switches = [step.args[-1] for step in command.earlier if step.args[:2] == ("workspace", "select")]
    if switches:
        yield Clue("action", f"workspace select {switches[-1]}", switches[-1])
    elif "TF_WORKSPACE" not in command.variables:
        yield from places.in_file(
            command, f"{folder}/.terraform/environment".removeprefix("./"), r"(\S+)", "workspace "
        )
    if command.cwd and re.search(r"\b(?:env\w*|infra|terraform|stacks|live)\b", str(command.cwd.parent.name)):
        yield Clue("the directory", "/".join(command.cwd.parts[-2:]), command.cwd.name)


def _file(name: str, pattern: str, *unless: str) -> Selected:
    return lambda command, arguments: () if arguments.has(*unless) else places.in_file(command, name, pattern)


def _variable(name: str, unless: str) -> Selected:
    def selected(command: Command, arguments: Arguments) -> Iterator[Clue]:
        if (value := variable(command.variables, name)) and not arguments.has(unless):
            yield Clue("the environment", f"{name}={value}", value)

    return selected


@dataclass(frozen=True)
class Tool:
    """`destroys` and `changes` are patterns for one word of the command. `harmless` is one for all of them."""

    destroys: str = r"(?:[\w-]+:)*(?:delete|destroy|remove|rm|purge|reset|terminate)(?:[-:][\w-]+)?"
    changes: str = r"deploy|rollback|promote|restart|scale|stop"
    harmless: str = r"(?!)"
    selected: Selected = lambda command, arguments: ()


_STACK = Tool(r"destroy|delete|remove|down", r"up|update|deploy")
_BUCKET = Tool(r"rm|rb|del|delete|purge|--delete|--delete-removed|--remove", r"(?!)")
_REGISTRY = Tool(r"unpublish|yank", r"(?!)", harmless=r"--undo")

TOOLS = {
    **dict.fromkeys(
        ("doctl", "eksctl", "hcloud", "linode-cli", "oci", "openstack", "scw", "neonctl", "pscale"), Tool()
    ),
    **dict.fromkeys(("heroku", "netlify", "railway", "turso", "vault", "wrangler", "argocd", "kamal", "juju"), Tool()),
    **dict.fromkeys(("cdk", "pulumi", "sam", "serverless", "sls", "sst", "vagrant"), _STACK),
    **dict.fromkeys(("mc", "s3cmd", "azcopy"), _BUCKET),
    **dict.fromkeys(("cargo", "gem", "npm", "pnpm", "yarn"), _REGISTRY),
    "ansible-playbook": Tool(r"(?!)", r".*\.ya?ml", harmless=r"--(?:check|syntax-check|list-\w+)|(?<!\S)-C\b"),
    "aws": Tool(
        r"rm|rb|--delete|(?:batch-)?(?:delete|terminate|purge|deregister)-(?!message|tags)[\w-]+|schedule-key-deletion",
        r"deploy|(?:update|modify|stop|reboot)-(?!kubeconfig)[\w-]+",
        selected=_variable("AWS_PROFILE", "--profile"),
    ),
    "az": Tool(r"delete(?:-batch)?|purge|remove", r"deploy|up|stop|restart|deallocate"),
    "bq": _BUCKET,
    "firebase": Tool(selected=_file(".firebaserc", r'"default"\s*:\s*"([^"]+)"', "-P", "--project")),
    "fly": Tool(selected=_file("fly.toml", r"""^app\s*=\s*["']([^"']+)""", "-a", "--app", "-c", "--config")),
    "gcloud": Tool(
        r"delete|rm|destroy|--delete-unmatched-destination-objects",
        selected=_file("~/.config/gcloud/configurations/config_default", r"^project\s*=\s*(\S+)", "--project"),
    ),
    "gh": Tool(r"delete", r"(?!)", harmless=r"^(?!(?:repo|release|secret|issue) )"),
    "gsutil": Tool(r"rm|rb|-d", r"(?!)", harmless=r"^(?:-\w )*(?:ls|du|cat|cp)\b"),
    "helm": Tool(r"uninstall|delete|del|un", r"install|upgrade|rollback", r"^(?:diff|plugin|repo)\b", _kube_context),
    "kafka-topics": Tool(r"--delete", r"--alter"),
    "kafka-topics.sh": Tool(r"--delete", r"--alter"),
    "kubectl": Tool(
        r"delete",
        r"apply|replace|patch|scale|drain|set|undo|restart",
        r"\b(?:config|auth|diff|get|describe|logs)\s|delete (?:-\S+ (?:\S+ )??)*(?:pods?|po|jobs?)[ /](?!.*--all)",
        _kube_context,
    ),
    "rclone": Tool(r"delete|purge|sync", r"(?!)"),
    "terraform": Tool(r"destroy|-destroy|rm|delete", r"apply|taint|import", r"^(?:-\S+ )*plan\b", _workspace),
    "vercel": Tool(r"rm|remove", r"--prod|promote|rollback"),
}
_TRIAL = re.compile(
    r"(?<!\S)(?:--dry-?run(?!=none)\S*|--preview\S*|--what-if|--help|help|--no-execute-changeset)(?!\S)"
)
_VALUED = """
    -a -c -e -f -g -i -l -n -o -p -P -s --app --chdir --context --env --kube-context --kubeconfig --name --namespace
    --profile --project --region --resource-group --stack --stage --target --topic --var --var-file --zone
"""
# What a cluster makes again from its manifests.
_STATELESS = re.compile(r"(?:deploy(?:ment)?|service|svc|ingress|configmap|cm|hpa|cronjob|replicaset|rs|daemonset)s?\b")
_NOT_NAMES = ("--region", "--zone", "--chdir", "--var", "--profile")
_PLACES = ("cluster", "environment", "infrastructure", "resources", "stack", "vm")
_NOUNS = re.compile(r"namespaces?|ns|pvc?|deployments?|statefulsets?|secrets?|instances?|apps?|clusters?|true")


def _operate(command: Command, world: World) -> Iterator[Finding]:
    tool, text = TOOLS[command.program], " ".join(command.args)
    if _TRIAL.search(text) or re.search(tool.harmless, text):
        return
    # Terraform spells long options with one dash.
    spelt = [
        f"-{word}" if command.program == "terraform" and re.match(r"-\w\w", word) else word for word in command.args
    ]
    arguments = Arguments.parse(spelt, _VALUED)
    words = [*arguments.operands[:5], *(word for word in command.args if word.startswith("-"))]
    verb = next((word for word in words if re.fullmatch(tool.destroys, word)), None)
    if not verb and not any(re.fullmatch(tool.changes, word) for word in words):
        return
    named = [*arguments.operands, *(value for _, value in arguments.options if value)]
    named += [word for word in command.args if word in ("--prod", "--production")]
    clues = [*places.in_command(command, named), *tool.selected(command, arguments)]
    if tool is not _REGISTRY:
        yield from production(command, clues)
    rest = list(
        arguments.operands[arguments.operands.index(verb) + 1 :]
        if verb in arguments.operands
        else arguments.operands[1:][-1:]
    )
    if verb and not (command.program == "kubectl" and rest and _STATELESS.match(rest[0]) and _is_minor(clues, text)):
        names = [word for word in rest if not _NOUNS.fullmatch(word)]
        names = names or [value for name, value in arguments.options if value and name not in _NOT_NAMES]
        selected = [clue.value for clue in clues if clue.source != quoted(command)[0]]
        yield _loss(command, clues, selected if "--all" in command.args else names or selected, whole=not names)


def _is_minor(clues: Sequence[Clue], text: str) -> bool:
    return places.environment_of(clues) != "production" and "--all" not in text


def _loss(command: Command, clues: Sequence[Clue], names: Sequence[str], *, whole: bool) -> Finding:
    place = places.environment_of(clues)
    short = [part for name in names for part in re.split(r"[/=@]", re.sub(r"^\w+://", "", name).rstrip("/*"))[-1:]]
    short += [re.sub(r"\.\w+$", "", name) for name in short]
    what = listing(names[:3], len(names), "name") or "all that it manages"
    return Finding(
        type="procedural",
        subject=f"deleted by {command.program}: {what}",
        question=f"Is anything in {what} still needed? {command.program} would delete it.",
        rationale="What it holds could not be looked at from here, and may not be recoverable.",
        evidence=[quoted(command), *((clue.source, clue.quote) for clue in clues)],
        high_impact=place == "production",
        blocked_by=(production_subject(command),),
        target=Target(
            deed="destroy",
            names=(*names, *short),
            kinds=_PLACES if whole or "--all" in command.args else (),
            environment=place,
            restorable=True,
        ),
    )


CHECK = Check(
    name="infrastructure",
    summary="a cloud, cluster, hosting or registry tool would delete something, or change production unasked",
    looks=dict.fromkeys(TOOLS, _operate),
)
