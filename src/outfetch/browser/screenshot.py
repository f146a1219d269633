"""Takes the picture of one screenful of a page."""

import base64
from typing import NamedTuple

from outfetch.browser.errors import BrowserError
from outfetch.browser.snapshot import View, scroll
from outfetch.browser.tab import Tab
from outfetch.browser.wait import Outcome, settle
from outfetch.convert.limits import MAX_IMAGE_BYTES

# Vision models scale down what is much larger. At three bytes a pixel, even noise stays within MAX_IMAGE_BYTES.
WIDTH, HEIGHT = 1280, 960
# A bar that sticks to the top would otherwise hide the first lines of the next screenful.
_OVERLAP = 100


class Screenshot(NamedTuple):
    """One screenful, where on the page it lies, and how the page's loading ended."""

    png: bytes
    view: View
    outcome: Outcome

    @property
    def note(self) -> str:
        """Which part of the page it shows, if that is not all."""
        top, height, total = self.view.top, self.view.height, self.view.total
        if not top and height + 1 >= total:
            return ""
        shown = f"The screenshot shows pixels {top} to {min(top + height, total)} of the page's {total}."
        if top + height + 1 >= total:
            return shown
        return f"{shown} For the next part, pass start={top + max(height - _OVERLAP, _OVERLAP)}."


async def take_screenshot(tab: Tab, url: str, top: int, settling_ends: float) -> Screenshot:
    """Opens `url`, and shows it from `top` pixels down, or else from where its fragment leads."""
    size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
    await tab.page.call("Emulation.setDeviceMetricsOverride", **size)
    await tab.navigate(url)
    outcome = await settle(tab, settling_ends, unfolds=False)
    if top:
        await scroll(tab, top)
        outcome = await settle(tab, settling_ends, unfolds=False)  # For what loads as it comes into view.
    view = await scroll(tab, 0)
    png = base64.b64decode((await tab.page.call("Page.captureScreenshot", format="png"))["data"])
    if len(png) > MAX_IMAGE_BYTES:
        raise BrowserError(f"its picture is larger than {MAX_IMAGE_BYTES:,} bytes.")
    return Screenshot(png, view, outcome)
