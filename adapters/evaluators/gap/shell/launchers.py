"""Programs whose job is to start another command, here or elsewhere."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Launcher:
    """Its options, then perhaps operands of its own, then the command."""

    valued: str = ""  # the options that take a value
    own_operands: int = 0
    chdir: str = ""
    script: str = ""  # options whose value is shell text to run
    runs_nothing: str = ""
    joins: bool = False  # the command's words are joined and handed to a shell
    remote: bool = False  # it runs on another machine or in a container, which its own operands and options name


_UV = "--with --with-requirements --python -p --project --package --extra --group --env-file --from --index"
_NPX = Launcher("-p --package -w --workspace", script="-c --call")
_EXEC = "-e -u -w --env --env-file --user --workdir --index"
_RUN = f"{_EXEC} -v -p -l -m -h --volume --publish --name --network --entrypoint --mount --platform --label --link"
_KUBE = Launcher("-n -c --namespace --container --context --kubeconfig", own_operands=1, remote=True)

LAUNCHERS = {
    "builtin": Launcher(),
    "busybox": Launcher(),
    "caffeinate": Launcher("-t -w"),
    "chronic": Launcher(),
    "command": Launcher(runs_nothing="-v -V"),
    "doas": Launcher("-u -C"),
    "env": Launcher("-u --unset", chdir="-C --chdir", script="-S --split-string"),
    "exec": Launcher("-a"),
    "flock": Launcher("-w -E --timeout", own_operands=1, script="-c --command"),
    "ionice": Launcher("-c -n"),
    "nice": Launcher("-n --adjustment"),
    "nohup": Launcher(),
    "script": Launcher(script="-c --command"),
    "setsid": Launcher(),
    "shx": Launcher(),
    "stdbuf": Launcher("-i -o -e"),
    "strace": Launcher("-o -e -s -p"),
    "su": Launcher("-s --shell", own_operands=1, script="-c --command"),
    "sudo": Launcher("-u -g -h -p -C -T -U --user --group", chdir="-D --chdir", runs_nothing="-l --list"),
    "taskset": Launcher(own_operands=1),
    "time": Launcher("-f -o --format --output"),
    "timeout": Launcher("-k -s --kill-after --signal", own_operands=1),
    "unbuffer": Launcher(),
    "watch": Launcher("-n --interval", joins=True),
    "xvfb-run": Launcher("-n -s -e -f"),
    # Package managers and environment loaders
    **dict.fromkeys(
        ("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx", "yarn exec", "bun x"), _NPX
    ),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), Launcher(_UV, chdir="--directory")),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run"), Launcher()),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), Launcher("-n -p --name --prefix", chdir="--cwd")),
    **dict.fromkeys(
        ("bundle exec", "composer exec", "asdf exec", "cross-env", "op run", "dotenvx run"), Launcher("-f")
    ),
    "aws-vault exec": Launcher(own_operands=1),
    "direnv exec": Launcher(own_operands=1),
    "doppler run": Launcher("-p -c --project --config"),
    "dotenv run": Launcher(),
    "dotenv": Launcher("-e -f -v -c"),
    "go run": Launcher("-tags -ldflags"),
    "mise exec": Launcher(script="-c --command"),
    "nix-shell": Launcher("-p", script="--run --command"),
    "pipx run": Launcher("--spec --python"),
    # Other machines and containers
    "ssh": Launcher("-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w", own_operands=1, joins=True, remote=True),
    "docker exec": Launcher(_EXEC, own_operands=1, remote=True),
    "docker run": Launcher(_RUN, own_operands=1, remote=True),
    "docker compose exec": Launcher(_EXEC, own_operands=1, remote=True),
    "docker compose run": Launcher(_RUN, own_operands=1, remote=True),
    "fly ssh console": Launcher("-a --app", script="-C --command", remote=True),
    "gcloud compute ssh": Launcher("--zone --project", own_operands=1, script="--command", remote=True),
    "heroku run": Launcher("-a -r --app --remote", joins=True, remote=True),
    "kubectl exec": _KUBE,
    "vagrant ssh": Launcher(script="-c --command", remote=True),
}

# Other names for the same program.
ALIASES = {
    "del-cli": "rimraf",
    "docker-compose": "docker compose",
    "fdfind": "fd",
    "flyctl": "fly",
    "gtimeout": "timeout",
    "gsed": "sed",
    "nerdctl": "docker",
    "oc": "kubectl",
    "podman": "docker",
    "podman-compose": "docker compose",
    "terragrunt": "terraform",
    "tofu": "terraform",
}
# The options that may come between a program and its subcommand.
GLOBAL_OPTIONS = {
    "docker": "-H -c -f -p --host --context --file --project-name --profile --env-file --project-directory",
    "kubectl": "-n --namespace --context --kubeconfig --cluster",
    "npm": "-w --workspace --prefix",
    "pnpm": "-C -F --dir --filter",
    "uv": "--directory --project",
}
