"""Keeping secrets out of the log."""

import logging
import re

# Django names the path of a request that failed, and a library may name the address of its server.
_SECRET = re.compile(r"(/(?:join|reset)/)[\w-]+|(://[^\s/:@]*:)[^\s/]+(?=@)|(anst_)\w+")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1\2\3***", super().format(record))
