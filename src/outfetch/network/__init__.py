"""The guarded client: it looks a name up, has the guard decide, and sends the request."""
