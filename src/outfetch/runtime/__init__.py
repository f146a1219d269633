"""Threads, tasks, caches, deadlines, standard streams and memory."""
