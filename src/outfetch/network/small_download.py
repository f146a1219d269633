"""Downloads a small file that outfetch itself needs, such as a PAC script or a certificate."""

from collections.abc import Awaitable, Callable

from outfetch.http.decompress import read_small
from outfetch.http.errors import NetworkError
from outfetch.http.pool import Response
from outfetch.urls.url import Url, parse_location

_MOST_REDIRECTS = 5


async def download(send: Callable[[Url], Awaitable[Response]], url: Url, max_bytes: int) -> bytes:
    """The whole body at the end of `url`'s redirects. `send` sends each request."""
    for _ in range(_MOST_REDIRECTS + 1):
        response = await send(url)
        data = await read_small(response, max_bytes)
        if (location := response.location()) is not None:
            url = parse_location(location, url)
        elif response.status != 200:
            raise NetworkError(f"{url.authority} answered with status {response.status}")
        elif data is None:
            raise NetworkError(f"It is larger than the limit of {max_bytes:,} bytes")
        else:
            return data
    raise NetworkError(f"It redirects more than {_MOST_REDIRECTS} times")
