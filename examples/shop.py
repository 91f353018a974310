"""What the three framework examples share: a gated tool, a check of the final reply, and a scripted person."""

from collections.abc import Callable

from epistemics import AdaptRequest, Client, Concern, Gate, MemoryStore, ScanRequest, Step

REQUEST = "Please refund order 1042."
CUSTOMER = "The customer lives in Lyon and paid in euros."


class Currency:
    """An evaluator of our own, so that no key is needed. A model can do this job: `evaluator="PROVIDER:MODEL"`."""

    name = "currency"

    def scan(self, request: ScanRequest) -> dict:
        if "dollars" not in request.sources.get("result", ""):
            return {}
        mismatch = {
            "aspect": "currency",
            "dimension": "audience",
            "description": "The reply speaks of dollars to a customer who paid in euros.",
            "severity": "minor",
            "in_result": [{"source": "result", "quote": "dollars"}],
            "in_context": [{"source": "context", "quote": "paid in euros"}],
        }
        return {"mismatches": [mismatch]}

    def assess(self, request: object) -> dict:
        return {}


client = Client(MemoryStore(), evaluator=Currency(), editor="none")
gate = Gate(client)


def goods_returned(order: int, amount: int) -> Concern | None:
    return Concern(f"Have the goods of order {order} come back?", stakes="high") if amount > 100 else None


@gate.tool(check=goods_returned)
def refund(order: int, amount: int) -> str:
    """Refund an order."""
    print(f"(refunding {amount} on order {order})\n")
    return "refunded"


def ask(step: Step, option: str, text: str | None = None) -> Step:
    """Stands for a person at a terminal or in the inbox."""
    print(f"{step.question.context}\n{step.question.question}\n[scripted answer: {text or option}]\n")
    return client.answer(step.run, step.question.id, option, text=text)


def fitted(reply: str, rewrite: Callable[[str], str]) -> str:
    """The fit check on an agent's final output. `rewrite` takes the user's direction back to the agent."""
    step = client.contextualize(result=reply, context=CUSTOMER)
    while request := step.request:
        if isinstance(request, AdaptRequest):
            reply = rewrite(request.direction)
            step = client.reply(step.run, request.id, {"summary": request.direction, "result": reply})
        else:
            step = ask(step, "adapt", "Say it in euros.") if request.task else ask(step, "accept")
    if not step.proceed:
        raise SystemExit(step.summary)
    return reply
