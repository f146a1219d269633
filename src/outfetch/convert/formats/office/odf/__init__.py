"""OpenDocument: the files of LibreOffice."""
