"""Fetches one URL: redirects, headers, cookies, secrets and the body."""
