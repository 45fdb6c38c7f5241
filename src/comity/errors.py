"""Errors whose message is meant for the user: one line, with the cause and the remedy."""


class ComityError(Exception):
    """Base of every error that Comity raises on purpose."""


class InputError(ComityError, ValueError):
    """A file, text or setting that cannot be used as given."""


class TextTooLongError(InputError):
    """A comment or title past the length limit."""


class ModelError(ComityError):
    """A model folder or encoder that is missing, damaged or unfit."""


class StoreUnavailableError(ComityError):
    """The database cannot be reached or written just now."""


class NotFoundError(ComityError):
    """The store has no such comment, key or account."""


class ConflictError(ComityError):
    """Someone else changed it first."""
