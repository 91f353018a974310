"""An event of Claude Code, and the forms in which a hook answers one."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from epistemics import settings
from epistemics.adapters.stores import open_store
from epistemics.fsm.errors import BadInput
from epistemics.session import Session

if TYPE_CHECKING:
    from epistemics.adapters.hosts.claude_code.dialogue import Dialogue

Decision = dict[str, Any] | None

TAG = "[epistemics "  # ends each of our questions, with its run and request
WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


@dataclass(frozen=True)
class Event:
    data: dict[str, Any]

    @classmethod
    def read(cls, raw: bytes) -> "Event | None":
        data = json.loads(raw.decode("utf-8-sig", "replace"))
        return cls(data) if isinstance(data, dict) else None

    def text(self, name: str) -> str:
        value = self.data.get(name)
        return value if isinstance(value, str) else ""

    def fields(self, name: str = "tool_input") -> dict[str, Any]:
        value = self.data.get(name)
        return value if isinstance(value, dict) else {}

    @property
    def name(self) -> str:
        return self.text("hook_event_name")

    @property
    def tool(self) -> str:
        return self.text("tool_name")

    @property
    def is_sub_agent(self) -> bool:
        return bool(self.data.get("agent_id"))

    @property
    def is_our_question(self) -> bool:
        return self.tool == "AskUserQuestion" and TAG in json.dumps(self.fields())

    @cached_property
    def cwd(self) -> Path:
        return Path(self.text("cwd") or ".").resolve()

    @cached_property
    def action(self) -> str | None:
        """The call as the evaluator reads it. A command is its text alone, so that a reworded description is a retry."""
        fields = self.fields()
        if self.tool in WRITERS or self.tool.startswith("mcp__"):
            return json.dumps({"tool_name": self.tool, "tool_input": fields}, sort_keys=True)
        command = fields.get("command")
        return command if isinstance(command, str) and command.strip() else None

    @cached_property
    def settings(self) -> settings.Settings:
        """A mistake in a file must not hold up harmless calls. A call that raises a question will report it."""
        for cwd in self.cwd, None:
            try:
                return settings.load(cwd)
            except BadInput:
                continue
        return settings.Settings()

    @cached_property
    def session(self) -> Session:
        return Session(open_store(self.settings.store), self.text("session_id") or "claude-code")

    @property
    def is_on(self) -> bool:
        return self.session.paused_for <= 0

    @property
    def dialogue(self) -> "Dialogue":
        """Loading this loads the machines, which most events have no need of."""
        from epistemics.adapters.hosts.claude_code.dialogue import Dialogue

        return Dialogue(self)

    def close(self) -> None:
        if "session" in vars(self):
            self.session.store.close()

    def deny(self, reason: str) -> Decision:
        return self._specific(permissionDecision="deny", permissionDecisionReason=reason)

    def tell(self, text: str) -> Decision:
        return self._specific(additionalContext=text)

    def _specific(self, **fields: str) -> Decision:
        return {"hookSpecificOutput": {"hookEventName": self.name, **fields}}
