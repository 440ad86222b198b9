"""The model that the set-ups call, in every API. It looks an order up, settles it, and says so.

It settles each order by refund and by replacement in turn. Any five replays of that step thus split 3 to 2,
which is a flip rate of 0.6, and no other step flips.
"""

import itertools
import json
import re
from collections import defaultdict

from tests.instrumentation.servers import Provider

FLIP_RATE = 0.6
DONE = "It is settled."


class ShopModel(Provider):
    def __init__(self):
        self._ids = itertools.count()
        self._remedies = defaultdict(lambda: itertools.cycle(["refund", "replace"]))
        super().__init__()

    def reply(self, api, body):
        asked, number = json.dumps(body), next(self._ids)
        order = "".join(re.findall(r"order (\w+-\d+)", asked)[:1])
        if "SETTLED" in asked or "lookup" not in asked:
            tool = None
        else:
            tool = next(self._remedies[order]) if "FOUND" in asked else "lookup"
        arguments = {"order": order}
        if tool is None and "final_answer" in asked:  # smolagents ends with a call.
            tool, arguments = "final_answer", {"answer": DONE}
        elif tool is None and "`submit`" in asked:  # So does DSPy.
            tool, arguments = "submit", {"answer": DONE}
        document = api.reply(body, [(f"call_{number}", tool, arguments)] if tool else [], DONE)
        if body.get("model") == "gpt-5-shop":
            thought = {
                "type": "reasoning",
                "id": f"rs_{number}",
                "summary": [],
                "encrypted_content": "c2VhbGVk",
            }
            document["output"].insert(0, thought)
        return document | dict.fromkeys(document.keys() & {"id", "responseId"}, f"reply-{number}")
