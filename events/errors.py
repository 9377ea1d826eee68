class MindlogError(Exception):
    """A failure that the user can mend: the message names the cause, the hint the next step."""

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
