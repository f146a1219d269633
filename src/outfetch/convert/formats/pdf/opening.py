"""Opens a PDF, or says why it cannot be opened."""

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.formats.common import unreadable
from outfetch.errors import FetchError


def open_pdf(body: bytes) -> pypdfium2.PdfDocument:
    """With its form, if it has one, ready to be read and drawn. The caller closes it."""
    try:
        pdf = pypdfium2.PdfDocument(body)
        pdf.init_forms()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise unreadable(
                "The PDF is encrypted and needs a password. Open it in a PDF reader and save a copy without one."
            ) from None
        raise broken() from None
    if pdf.formenv:  # A viewer tints the fields that can be filled in, which is no part of the page.
        raw.FPDF_SetFormFieldHighlightAlpha(pdf.formenv, 0)
    return pdf


def broken() -> FetchError:
    return unreadable("The PDF is broken: it is damaged or incomplete, and cannot be opened. Look for another copy.")
