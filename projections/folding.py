"""Routing events, by kind, to the methods that fold them."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from mindlog.events import Event
from mindlog.events.codec import KINDS

Method = TypeVar("Method", bound=Callable[..., None])


def on(*kinds: type[Event]) -> Callable[[Method], Method]:
    """Have a projection's method called with each event of these kinds or their subkinds."""

    def mark(method: Method) -> Method:
        vars(method)["kinds"] = kinds
        return method

    return mark


def routes(projection: object) -> Iterator[tuple[type[Event], Callable[[Any], None]]]:
    projection_type: type = type(projection)
    for kind, name in _routed_methods(projection_type):
        yield kind, getattr(projection, name)


@cache
def _routed_methods(projection_type: type) -> list[tuple[type[Event], str]]:
    return [
        (kind, name)
        for name, method in vars(projection_type).items()
        if (kinds := getattr(method, "kinds", None))
        for kind in KINDS.values()
        if issubclass(kind, kinds)
    ]
