"""The two failures that are not bugs."""


class InputError(ValueError):
    """A setting, file or argument is wrong. The message names the cause and the fix."""


class Unavailable(Exception):
    """The work can't be taken now, and the same request may succeed later."""
