"""The one exception that users are meant to read."""


class InputError(ValueError):
    """A file, frame or setting cannot be used; the message names the cause."""
