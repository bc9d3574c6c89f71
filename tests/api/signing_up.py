import re
from contextlib import closing

from tests.member import Member


def first_token(studio):
    """Create a new studio's first account, and a token of theirs, as a person would."""
    with closing(Member(studio.url).join(studio.setup_link, "owner")) as owner:
        return re.search(
            r"anst_\w+", owner._request("POST", "/tokens/", fields={"name": "Tests", "access": "full"}).data.decode()
        )[0]
