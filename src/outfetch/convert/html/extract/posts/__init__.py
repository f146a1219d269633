"""Read a thread as posts, each with its author, date, votes, accepted mark and parent."""
