"""Model calls in flight. Each runs on a thread of its own, and only hands back its result."""

from queue import Empty, SimpleQueue
from threading import Event, Thread

from mindlog.domain.ports import Completion, Failure, Model
from mindlog.events import ModelRequested
from mindlog.projections.history import Events
from mindlog.projections.prompts import Prompt

Answer = tuple[ModelRequested, Completion | Failure]


class CallsInFlight:
    def __init__(self) -> None:
        self.started: set[int] = set()
        self._answers: SimpleQueue[Answer] = SimpleQueue()
        self._last_prompts: dict[str, Prompt] = {}
        self._cancelled = Event()

    def start(self, history: Events, request: ModelRequested, model: Model) -> None:
        prompt = Prompt(history, request, self._last_prompts.get(request.role))
        self._last_prompts[request.role] = prompt
        self.started.add(request.position)
        if model.instant:
            self._answers.put((request, model.complete(prompt)))
        else:
            prompt.read()
            Thread(target=self._call, args=(model, prompt), daemon=True).start()

    def next_answer(self, seconds: float) -> Answer | None:
        try:
            answer = self._answers.get(timeout=seconds)
        except Empty:
            return None
        self.started.remove(answer[0].position)
        return answer

    def cancel(self) -> None:
        self._cancelled.set()

    def _call(self, model: Model, prompt: Prompt) -> None:
        if self._cancelled.wait(prompt.request.delay_ms / 1000):
            return
        try:
            result = model.complete(prompt)
        except Exception as error:  # without an answer, the runner would wait for ever
            result = Failure("server", f"the back end raised {type(error).__name__}")
        self._answers.put((prompt.request, result))
