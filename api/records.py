"""Reading the runs of a store of our own. `remote.Connection` has the same methods, for a service's."""

from dataclasses import dataclass

from epistemics.fsm.ledger import Ledger
from epistemics.fsm.step import Step
from epistemics.protocols.epharmoge import dimensions
from epistemics.protocols.syneidesis import keys


@dataclass(frozen=True)
class Records:
    ledger: Ledger

    def identity(self, action: str) -> str:
        return keys.identity(self.ledger.store.secret(), action)

    def step(self, run: str) -> Step:
        return self.ledger.open(run).step()

    def runs(self, session: str | None, waiting: bool, limit: int) -> list[Step]:
        snapshots = self.ledger.store.runs(session=session, waiting=waiting, limit=limit)
        steps = (self.ledger.thaw(snapshot).step() for snapshot in snapshots)
        return [step for step in steps if step.request or not waiting]

    def log(self, run: str) -> list[str]:
        return list(self.ledger.store.log(self.step(run).run))

    def report(self, project: str) -> list[dimensions.Dimension]:
        return dimensions.report(self.ledger.store.recall([dimensions.project_topic(project)]))
