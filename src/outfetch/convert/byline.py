"""The line that stands above each post of a thread, whether it was read from a page or from a site's API."""


def byline(author: str | None, date: str | None, votes: str | None, is_accepted: bool, parent: str | None) -> str:
    """The parts that are known, as in `ana · 2026-03-04 · 431 votes · accepted · reply to bo`."""
    counted = votes and f"{votes} {'vote' if votes in ('1', '-1') else 'votes'}"
    parts = (author, date, counted, is_accepted and "accepted", parent and f"reply to {parent}")
    return " · ".join([part for part in parts if part])
