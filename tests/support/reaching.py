import json
import threading
from pathlib import Path

from support.servers import Loopback

APPROVE, REFUSE, HOLD = (
    json.dumps({"reason": "because", "verdict": verdict})
    for verdict in ("approve", "refuse", "hold")
)


class Site(Loopback):
    """Answers from `pages`, by path. An answer may be a function. `seen` holds the requests."""

    def __init__(self):
        super().__init__(self._answer)
        self.pages, self.seen, self.released = {}, [], threading.Event()
        self.port = self.url.rpartition(":")[2]

    def _answer(self, method, path, body, headers):
        self.seen.append((path, body, headers))
        answer = self.pages.get(path.partition("?")[0], (200, {}))
        return answer() if callable(answer) else answer

    def hang(self):
        self.released.wait(60)
        return 200, {}

    def __exit__(self, *error):
        self.released.set()
        super().__exit__(*error)


def folder(name, files=()):
    Path(name).mkdir(exist_ok=True)
    for file, content in dict(files).items():
        path = Path(name, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def last(agent, kind):
    return agent.entries(kinds=[kind])[-1]


def approved(agent, handler, text):
    """The action's last event, with a gatekeeper that approves once."""
    agent.will_reply("gatekeeper", APPROVE)
    return agent.do(handler, text)[-1].event


def shown_to(agent, role):
    requests = agent.entries(kinds=["model.requested"])
    request = [entry for entry in requests if entry.event.role == role][-1]
    return agent.prompt(request.position).spans


def words_to(agent, role):
    return "".join(span.text for span in shown_to(agent, role))


def whole_log(agent):
    return b"".join(entry.line for entry in agent.log()).decode()
