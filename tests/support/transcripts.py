"""Made-up histories in the shapes of other tools."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path


def at(second):
    return (datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=second)).isoformat()


def save(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def text(words):
    return {"type": "text", "text": words}


def use(call, name, **given):
    return {"type": "tool_use", "id": call, "name": name, "input": given}


def result(call, content, **more):
    return {"type": "tool_result", "tool_use_id": call, "content": content, **more}


class Transcript:
    """Claude Code rows, each under the one before it."""

    def __init__(self, prefix="row", began=0, **common):
        self.rows, self._count, self._parent = [], 0, None
        self._prefix, self._began = prefix, began
        self._common = {"sessionId": "session-1", "isSidechain": False} | common

    def add(self, kind, **fields):
        uuid, time = f"{self._prefix}-{self._count}", at(self._began + 10 * self._count)
        own = {"type": kind, "uuid": uuid, "parentUuid": self._parent, "timestamp": time}
        self.rows.append(self._common | own | fields)
        self._count, self._parent = self._count + 1, uuid

    def user(self, content, **fields):
        self.add("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, name, *blocks, model="claude-test"):
        """One row for each block, with the output tokens so far."""
        for count, block in enumerate(blocks, 1):
            usage = {"input_tokens": 10, "output_tokens": count}
            message = {"id": name, "role": "assistant", "model": model, "usage": usage}
            self.add("assistant", message=message | {"content": [block]})


def working_session():
    session = Transcript()
    session.user("<system-reminder>Be brief.</system-reminder>\nCount the herons.")
    session.assistant(
        "m1",
        {"type": "thinking", "thinking": "Two files."},
        text("I will look."),
        use("c1", "Read", file_path="north.txt"),
        use("c2", "Edit", file_path="/pond/CLAUDE.md", old_string="", new_string="Count at dawn."),
    )
    session.user([result("c2", "Edited.")])
    session.user([result("c1", "4 herons\n<system-reminder>Be brief.</system-reminder>")])
    session.assistant("m2", text("There are four."))
    session.user("And the egrets?")
    session.assistant("m3", text("None."))
    return session


def logged(cli, *arguments):
    return cli.lines("log", *arguments)


def texts(cli, *arguments):
    return [event["text"] for event in logged(cli, *arguments)]


def story(cli, *arguments):
    """What a log says, apart from when and from where it was imported."""
    kept = ("kind", "origin", "causes", "text", "parts", "keep")
    return [[event.get(key) for key in kept] for event in logged(cli, *arguments)]


def gaps(summary):
    return {gap["what"]: gap["count"] for gap in summary["gaps"]}
