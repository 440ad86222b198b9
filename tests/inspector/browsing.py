"""What a person does in the browser."""

import re
from urllib.parse import urlsplit

PAGE_LINKS = "a[href^='/']:not([href^='/api/'])"


async def sign_in(tab, token):
    await tab.get_by_label("Read token").fill(token)
    await tab.get_by_role("button", name="Sign in").click()


async def links(tab, selector=PAGE_LINKS):
    return await tab.eval_on_selector_all(selector, "found => found.map(link => link.href)")


async def crawl(tab):
    """Follows links from the present page, and stops at one page of each kind, such as `/steps/ID`."""
    waiting, seen = [tab.url], set()
    for url in waiting:
        kind = re.sub(r"/[0-9a-f]+(?=/|$)", "/ID", urlsplit(url).path)
        if kind not in seen:
            seen.add(kind)
            assert (await tab.goto(url)).status == 200, url
            waiting += await links(tab)
            yield kind
