import logging
import re

# Personal addresses, sign-in links and shared links end in a token, and a panel's ids come in the query.
SECRET_IN_URL = re.compile(r"(?<=/)[\w-]{22,}(?=/)|(?<=/\?)\S+")


class SecretsHidden(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return SECRET_IN_URL.sub("[hidden]", super().format(record))
