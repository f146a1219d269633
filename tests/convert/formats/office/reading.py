from outfetch.convert.run import read_here


def read(body, format="markdown"):
    return read_here(body, None, None, format)


def text(body, format="markdown"):
    return read(body, format).content


def table(*rows):
    """A Markdown table, from rows whose cells are set apart by semicolons."""
    lines = [f"| {' | '.join(row.split(';'))} |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * (rows[0].count(";") + 1), *lines[1:]])
