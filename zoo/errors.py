"""The exceptions that stand for a user's mistake."""


class UserError(ValueError):
    """Bad input or settings. Its message is one sentence that names the cause."""


class OutOfTime(UserError):
    """The time budget ended before there was a model to keep."""
