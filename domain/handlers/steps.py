"""The steps that handlers share."""

from collections.abc import Callable

from msgspec import Struct

from mindlog.domain.mind import Mind
from mindlog.events import ActionDispatched, ActionFinished, Decision, Event


class Handler(Struct, frozen=True):
    """`step` is given the dispatch and the last event of the action, and decides the next."""

    roles: tuple[str, ...]
    step: Callable[[Mind, ActionDispatched, Event], Decision | None]


def finish(
    dispatch: ActionDispatched, cause: Event, outcome: str, text: str = ""
) -> ActionFinished:
    return ActionFinished(
        origin="runtime",
        actor=f"handler:{dispatch.handler}",
        causes=(cause.position,),
        action=dispatch.position,
        handler=dispatch.handler,
        outcome=outcome,
        text=text,
    )
