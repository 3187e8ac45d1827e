"""How a command gives up."""


class CommandError(Exception):
    """A command cannot go on, for a reason that the user can mend."""
