"""A file's page on a code host, from the file's raw form."""

from outfetch.client.fetched_page import Fetched, read_response
from outfetch.convert.registry import HTML_TYPES
from outfetch.convert.scope import named_page
from outfetch.sites.api import Api
from outfetch.urls.code_hosts import raw_form

_NOTE = 'This is the file alone, read from its raw form. format="full" gives the page around it.'
_GIST_NOTE = 'This is the first file of the gist, read from its raw form. format="full" gives every file.'


async def read(api: Api, found: dict[str, str]) -> Fetched | None:
    raw = raw_form(api.page)
    assert raw
    response = await api.get_file(raw.resource, "*/*")
    file = await read_response(response, api.format, api.settings, raw, api.deadline, named_page(api.page.fragment))
    # A raw form is never served as HTML, and a sign-in page is.
    if file.document.content_type in HTML_TYPES:
        return None
    is_first_of_gist = api.page.name.startswith("gist.") and not api.page.fragment.startswith("file-")
    return file._replace(notes=(_GIST_NOTE if is_first_of_gist else _NOTE, *file.notes))
