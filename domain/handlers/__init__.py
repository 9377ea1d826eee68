"""What the agent can do. A handler is registered by its line here."""

from mindlog.domain.handlers import write
from mindlog.domain.handlers.steps import Handler

HANDLERS: dict[str, Handler] = {"write": write.HANDLER}
