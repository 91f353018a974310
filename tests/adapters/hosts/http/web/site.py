"""The real service on a free port and SQLite, with an agent that plays the evaluator over the API."""

import threading
from contextlib import ExitStack

import httpx

from epistemics import SQLiteStore
from epistemics.adapters.hosts.http.app import build
from epistemics.adapters.hosts.http.server import Server, listen
from epistemics.adapters.hosts.http.tokens import Tokens
from tests.player import ACTION, CONTEXT, RESULT


class Site(ExitStack):
    def __init__(self, database):
        super().__init__()
        self.store, listener = SQLiteStore(database), self.enter_context(listen("127.0.0.1", 0))
        self.callback(self.store.close)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = Server(build(self.store))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        self.callback(thread.join)
        self.callback(setattr, server, "should_exit", True)
        self.revoke = Tokens(self.store).revoke
        self.become("deploy-bot")

    def token(self, name, role="reviewer"):
        return Tokens(self.store).create(name, role)

    def browser(self, **options):
        return self.enter_context(httpx.Client(base_url=self.url, timeout=30, trust_env=False, **options))

    def become(self, agent):
        self.agent = self.browser(headers={"Authorization": f"Bearer {self.token(agent, 'agent')}"})

    def post(self, path, body):
        response = self.agent.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def step(self, run):
        return self.agent.get(f"/v1/runs/{run}").json()

    def reply(self, run, **data):
        return self.post(f"/v1/runs/{run}/requests/{self.step(run)['request']['id']}/reply", data)["run"]

    def decide(self, stakes, *gaps, **body):
        run = self.post("/v1/gap", {"action": ACTION, "evaluator": "host"} | body)["run"]
        return self.reply(run, gaps=gaps, **stakes)

    def find(self, *mismatches, **body):
        run = self.post("/v1/contextualize", {"result": RESULT, "context": CONTEXT, "evaluator": "host"} | body)["run"]
        return self.reply(run, mismatches=mismatches)

    def settle(self, run):
        """Find nothing new, until the run needs someone else or ends."""
        while (request := (step := self.step(run))["request"]) and request["kind"] in ("scan", "assess"):
            self.reply(run)
        return step
