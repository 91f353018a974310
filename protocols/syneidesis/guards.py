"""Every branch that Syneidesis can take, in the order of its table."""

from epistemics.protocols.syneidesis import rules, session
from epistemics.protocols.syneidesis.types import Audit, Scan


def not_committed(audit: Audit) -> bool:
    return audit.scan is not None and not audit.scan.committed and not _always_counts(audit, audit.scan)


def mechanical(audit: Audit) -> bool:
    return audit.scan is not None and audit.scan.mechanical and not _always_counts(audit, audit.scan)


def cleared_before(audit: Audit) -> bool:
    """This exact action was cleared in this place and session, on the same evidence and at stakes no lower."""
    clearance = session.clearance(audit)
    return (
        clearance is not None
        and audit.scan is not None
        and rules.LEVELS.index(rules.stakes(audit)) <= rules.LEVELS.index(clearance.stakes)
        and {gap.mark for gap in audit.scan.gaps} <= set(clearance.marks)
        and all(session.objection(audit, gap) is None for gap in audit.scan.gaps)
    )


def gaps_found(audit: Audit) -> bool:
    return bool(audit.found)


def still_blocked(audit: Audit) -> bool:
    return audit.surfaced is not None and audit.surfaced.id == audit.blocked


def second_selected(audit: Audit) -> bool:
    return rules.stakes(audit) == "high" and len(rules.selected(audit)) == 2


def only_hearsay(audit: Audit) -> bool:
    """An agent does not judge: what it merely reports settles nothing that is irreversible or High."""
    return audit.heard is not None and audit.heard.relayed and rules.is_grave(audit)


def addressed(audit: Audit) -> bool:
    return audit.heard is not None and audit.heard.option in ("covered", "revise")


def dismissed(audit: Audit) -> bool:
    return audit.heard is not None and audit.heard.option == "dismiss"


def silence_may_pass(audit: Audit) -> bool:
    return rules.stakes(audit) != "high" or audit.current.carried_from is not None


def hearsay_outgrown(audit: Audit) -> bool:
    """A gap was let through on a model's word, and the action has since turned out too grave for that."""
    return rules.is_grave(audit) and bool(rules.let_through_on_hearsay(audit))


def reached_high(audit: Audit) -> bool:
    """The stakes are High now, and some gap was let through while they were not."""
    return rules.stakes(audit) == "high" and bool(audit.muted or rules.set_aside(audit))


def gaps_open(audit: Audit) -> bool:
    return bool(audit.open_tasks)


def plan_revised(audit: Audit) -> bool:
    return any(judgment.binding and judgment.answer.option == "revise" for judgment in audit.judgments)


def safe_to_leave(audit: Audit) -> bool:
    """Nobody presses Ctrl-C to say "yes, delete it"."""
    return not (rules.is_grave(audit) or plan_revised(audit) or audit.after_fault)


def _always_counts(audit: Audit, scan: Scan) -> bool:
    """A plan's boundary, or an irreversible gap, is a decision whatever else the scan says."""
    return audit.subject.boundary is not None or any(gap.irreversible for gap in scan.gaps)
