"""Migrations that are aimed at production, drop data on the way up, or take a database down or back to nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from epistemics.adapters.evaluators.gap.check import Check, Finding, quoted
from epistemics.adapters.evaluators.gap.checks.aim import data_loss, production, production_subject
from epistemics.adapters.evaluators.gap.probes import migrations, places
from epistemics.adapters.evaluators.gap.probes.database import Database
from epistemics.adapters.evaluators.gap.probes.sql import Harm
from epistemics.adapters.evaluators.gap.probes.world import World
from epistemics.adapters.evaluators.gap.shell.command import Command
from epistemics.adapters.evaluators.gap.target import Target, environment


@dataclass(frozen=True)
class Tool:
    """Patterns over a command's words, tried in this order."""

    wipes: str
    rolls_back: str
    applies: str


_ALEMBIC = Tool(r"downgrade base", r"downgrade", r"upgrade")
_RAILS = Tool(
    r"db:(?:reset|drop|purge|truncate_all|schema:load|structure:load|migrate:reset|seed:replant)\S*|VERSION=0",
    r"db:(?:rollback|migrate:down|migrate:redo)",
    r"db:(?:migrate(?::up)?|prepare|seed)",
)
_DJANGO = Tool(r"flush|reset_db|migrate \w+ zero", r"(?!)", r"migrate|loaddata")
_TYPEORM = Tool(r"schema:drop", r"migration:revert", r"migration:run|schema:sync")
_SEQUELIZE = Tool(r"db:drop|db:migrate:undo:all", r"db:migrate:undo", r"db:migrate|db:seed:all")
_JVM = Tool(
    r"(?:\S*:)?(?:flywayClean|flyway:clean|dropAll|liquibaseDropAll)",
    r"(?:\S*:)?(?:flywayUndo|flyway:undo|liquibase:rollback|rollbackCount)",
    r"(?:\S*:)?(?:flywayMigrate|flyway:migrate|liquibase:update)",
)
_UP_DOWN = Tool(r"drop|reset|down(?:-to 0| -all| --all)", r"down|down-to|rollback|redo|revert", r"up|up-to|migrate|run")
# For any other program: `make db-reset`, `console doctrine:migrations:migrate`.
_DATA = r"(?:[\w:-]*[:_-])?(?:db|database|schema|migrat\w+)"
_GUESSED = Tool(
    rf"{_DATA}[ :_-](?:drop|reset|fresh|refresh|wipe|nuke)\S*|(?:drop|reset|wipe|nuke)[:_-]?(?:db|database)",
    rf"{_DATA}[ :_-](?:down|rollback|revert|undo)\S*",
    rf"{_DATA}[ :_-](?:up|run|apply|latest|migrate|deploy|push|seed)\S*|migrate(?:[:_-](?:prod|stag|dev)\w*)?$",
)

TOOLS = {
    **dict.fromkeys(("alembic", "aerich"), _ALEMBIC),
    **dict.fromkeys(("rails", "rake"), _RAILS),
    **dict.fromkeys(("django", "django-admin", "manage.py"), _DJANGO),
    **dict.fromkeys(("typeorm", "typeorm-ts-node-commonjs"), _TYPEORM),
    **dict.fromkeys(("sequelize", "sequelize-cli"), _SEQUELIZE),
    **dict.fromkeys(("dbmate", "goose", "node-pg-migrate", "db-migrate", "sqlx", "diesel"), _UP_DOWN),
    **dict.fromkeys(("gradle", "gradlew", "mvn", "mvnw"), _JVM),
    "artisan": Tool(r"migrate:(?:fresh|reset|refresh)|db:wipe", r"migrate:rollback", r"migrate|db:seed"),
    "atlas": Tool(r"schema clean", r"migrate down", r"(?:migrate|schema) apply"),
    "dotnet": Tool(r"ef database (?:drop|update 0)", r"(?!)", r"ef database update"),
    "drizzle-kit": Tool(r"push .*--force", r"(?!)", r"push|migrate"),
    "flask": Tool(r"db downgrade base", r"db downgrade", r"db upgrade"),
    "flyway": Tool(r"clean", r"undo", r"migrate"),
    "knex": Tool(r"migrate:rollback .*--all", r"migrate:(?:rollback|down)", r"migrate:(?:latest|up)|seed:run"),
    "liquibase": Tool(r"dropAll|drop-all", r"rollback\S*", r"update"),
    "migrate": Tool(r"drop|down(?! \d)", r"down", r"up"),
    "mix": Tool(r"ecto\.(?:drop|reset)|ecto\.rollback .*--all", r"ecto\.rollback", r"ecto\.migrate"),
    "prisma": Tool(
        r"migrate reset|--force-reset|--accept-data-loss", r"(?!)", r"migrate (?:deploy|dev)|db (?:push|seed)"
    ),
    "sqitch": Tool(r"revert(?: -y)?$", r"revert|rebase", r"deploy"),
    "supabase": Tool(r"db reset", r"migration down", r"db push|migration up"),
    "yoyo": Tool(r"rollback .*--all", r"rollback|reapply", r"apply"),
}
_ONLY_SHOWS = r"--(?:plan|dry-run|dry|sql|pretend|check|create-only|help|list)|-h"
_WRITES_ONE = re.compile(r"^(?:\S+ )?(?:new|generate|revision|makemigrations)\b")
_PLACE_OPTIONS = "-e -E -n -x -c --env --environment --settings --url --database-url --db-url -url -database --config"


def _migrate(command: Command, world: World) -> Iterator[Finding]:
    tool = TOOLS.get(command.program, _GUESSED)
    words = " ".join(command.subcommands if tool is _GUESSED else command.args)
    if tool is _GUESSED and re.fullmatch(r"(?:migrate|reset[_-]?db)(?:\.\w+)?", command.program):
        words = f"{command.program.partition('.')[0]} {words}".strip()

    def has(pattern: str) -> bool:
        return bool(re.search(rf"(?<!\S)(?:{pattern})(?!\S)", words))

    if has(_ONLY_SHOWS) or _WRITES_ONE.search(words) or not any(map(has, (tool.wipes, tool.rolls_back, tool.applies))):
        return
    database = _database(command)
    yield from production(command, database.clues)
    if has(tool.wipes):
        for loss in data_loss(command, database, Harm("database", "the database", command.text), quoted(command)[0]):
            kinds = ("migrations", "schema", "tables", "data")
            yield replace(
                loss, high_impact=database.environment == "production", target=replace(loss.target, kinds=kinds)
            )
    elif has(tool.rolls_back):
        yield from _rollback(command, database)
    elif command.cwd and (repository := world.git(command)):
        for name in migrations.recent(repository):
            for harm in migrations.harms_in(repository, name):
                losses = data_loss(command, database, replace(harm, statement=f"{name}: {harm.statement}"), name)
                yield from (replace(loss, target=replace(loss.target, path=repository.root / name)) for loss in losses)


def _rollback(command: Command, database: Database) -> Iterator[Finding]:
    if database.environment != "test" and database.rows_at_risk() != 0:
        yield Finding(
            type="consideration",
            subject=f"rollback: {command.program}",
            question="Is the data that this rollback would drop still needed?",
            rationale="Undoing a migration removes the tables and columns that it added, with what they hold.",
            evidence=[quoted(command)],
            blocked_by=(production_subject(command),),
            target=Target(deed="roll back", environment=database.environment, restorable=True),
        )


def _database(command: Command) -> Database:
    """What the command says comes first, then the tool's own settings, then `.env`."""
    values = command.arguments(_PLACE_OPTIONS).values(*_PLACE_OPTIONS.split())
    values += [word for word in command.args if "://" in word or re.match(r"\w*ENV=", word)]
    values += [word for word in command.subcommands if command.program not in TOOLS and environment(word)]
    values += ["the live project that it is linked to"] if {"--linked", "reset"} <= set(command.args) else []
    clues = places.in_command(command, values)
    if not any("://" in clue.value or environment(clue.value) for clue in clues):
        clues += [*places.in_file(command, "alembic.ini", r"^sqlalchemy\.url\s*=\s*(?!driver)(\S+)")]
        clues += [*places.in_file(command, "flyway.conf", r"^flyway\.url\s*=\s*(\S+)")]
        clues += [*places.in_file(command, "liquibase.properties", r"^url\s*[=:]\s*(\S+)")]
        clues += places.in_dotenv(command)
    urls = [clue for clue in clues if ":/" in clue.value or clue.value.startswith("file:")]
    # An address that says where it is outweighs a mode such as APP_ENV.
    return Database.named_by(command, urls if places.environment_of(urls) else clues)


CHECK = Check(
    name="migration",
    summary="a migration is aimed at production, would drop data, or would roll back or wipe a database",
    looks=dict.fromkeys(TOOLS, _migrate),
    guess=_migrate,
    hints=("database", "db", "migrat", "schema"),
    by_path=True,
)
