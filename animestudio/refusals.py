"""The one kind of error that is the asker's to mend."""


class RefusedError(ValueError):
    """With a message fit to show. A page, the API, a job and a command each show it in their own way."""
