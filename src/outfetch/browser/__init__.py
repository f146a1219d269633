"""Finds, launches and drives the user's own browser, which gets no network: `request_handler` answers every request."""
