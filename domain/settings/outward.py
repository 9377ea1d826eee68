"""Settings for what the agent may reach. Nothing is reached until the operator names it."""

from mindlog.domain.settings.values import Setting, number, switch, url

SETTINGS = {
    "outward": Setting(True, switch, "Whether anything may leave the machine. Off on a new fork."),
    "publish_approval": Setting(True, switch, "Whether publishing waits for the operator too."),
    "handler_seconds": Setting(
        60, number(0.01, 3600, whole=False), "How long a handler's outside call may take."
    ),
    "webhook": Setting(None, url, "Where `call` also posts its message.", guarded=True),
    "images_url": Setting(None, url, "An images endpoint for `paint`.", guarded=True),
}
