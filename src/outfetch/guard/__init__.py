"""The rules that decide which URLs may be fetched, and how. Pure: no I/O and no clock."""
