"""A log as its callers saw it: each input, then the parts of the step that it changed. Made to be read in a diff."""

import json

import yaml

import epistemics

LEFT_OUT = {"run": True, "since": True, "session": True, "protocol": True, "request": {"run", "protocol", "cwd"}}


class Readable(yaml.SafeDumper):
    def represent_str(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


Readable.add_representer(str, Readable.represent_str)


def transcript(lines):
    records = [json.loads(line) for line in lines]
    inputs = [place for place, record in enumerate(records) if record["input"]]
    pages, seen, first = [], {}, {}
    for place, end in zip(inputs, [*inputs[1:], len(lines)], strict=True):
        record = records[place]
        step = epistemics.replay(lines[place - record["seq"] + 1 : end]).step
        shown = _flat(step.model_dump(mode="json", exclude=LEFT_OUT, exclude_defaults=True))
        changed = {name: shown.get(name) for name in shown | seen if shown.get(name) != seen.get(name)}
        fresh = {name: value for name, value in changed.items() if value is not None or "." not in name}
        title, page = f"{record['run']}, record {record['seq']}", _dump(fresh)
        again = first.setdefault(page, title) != title
        pages.append(f"# {title}: {record['trigger']}\n" + (f"as {first[page]}\n" if again else page))
        seen = shown
    return "\n".join(pages)


def _flat(step):
    """Tasks and the request go field by field, so that what has not changed is not shown again."""
    request, tasks = step.pop("request") or {}, step.pop("tasks", [])
    if "tasks" in request:
        assert request.pop("tasks") == tasks
    fields = {f"{task['id']}.{name}": value for task in tasks for name, value in task.items() if name != "id"}
    return step | fields | {f"request.{name}": value for name, value in request.items()}


def _dump(fields):
    return yaml.dump(fields, Dumper=Readable, sort_keys=False, width=200, allow_unicode=True, default_flow_style=None)
