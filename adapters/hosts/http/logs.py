"""The service's own log, and the JSON Lines that `serve` makes of it."""

import json
import logging
import sys
import time

log = logging.getLogger("epistemics.service")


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
