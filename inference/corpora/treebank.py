"""Turns Penn Treebank tokens back into text that a person can read."""

import re

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
QUOTES = {"``": "“", "''": "”", "`": "‘", "'": "’"}
SPACE_TO_DROP = re.compile(
    r"""(?<=[(\[{“‘$£€])\ |\ (?=[)\]}”’,;:!?%]|\.(?!\w)|(?:n't|'(?:s|re|ve|ll|d|m))\b)""",
    re.VERBOSE | re.IGNORECASE,
)


def restore(tokenised: str) -> str:
    text = " ".join(BRACKETS.get(token) or QUOTES.get(token, token) for token in tokenised.split())
    # A bracket can also be stuck inside a token, as in an address.
    text = re.sub("|".join(BRACKETS), lambda match: BRACKETS[match[0]], text)
    return SPACE_TO_DROP.sub("", text)
