"""The one exception that stands for a user's mistake."""


class UserError(ValueError):
    """Bad input or settings. Its message is one sentence that names the cause."""
