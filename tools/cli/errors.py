"""How a command gives up."""


class CommandError(Exception):
    """A command cannot go on, for a reason that the user can mend."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status
