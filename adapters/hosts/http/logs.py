"""The service's own log, and the JSON Lines that `serve` makes of it."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from epistemics.fsm.errors import EpistemicsError

log = logging.getLogger("epistemics.service")


class Outages:
    """For work that is tried again and again: an outage is logged as it begins and ends, not at each try."""

    def __init__(self, work: str) -> None:
        self._work, self._is_out = work, False

    @contextmanager
    def borne(self) -> Iterator[None]:
        try:
            yield
        except EpistemicsError as error:
            if not self._is_out:
                log.warning("%s wait: %s", self._work, error)
            self._is_out = True
        else:
            if self._is_out:
                log.info("%s go on", self._work)
            self._is_out = False


class JSONLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        # A transition comes as JSON already.
        fields = json.loads(message) if record.name == "epistemics" else {"event": message}
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        at = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created)) + f".{int(record.msecs):03}Z"
        return json.dumps({"time": at, "level": record.levelname.lower(), **fields, **getattr(record, "fields", {})})


def to_stderr(*, transitions: bool) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JSONLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("epistemics").handlers.clear()
    logging.getLogger("epistemics").setLevel(logging.INFO if transitions else logging.WARNING)
    log.setLevel(logging.INFO)
