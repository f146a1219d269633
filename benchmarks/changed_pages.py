"""Show which pages read differently at two commits, or at a commit and in the working tree.

    python -m benchmarks.changed_pages DATA                  HEAD against the working tree
    python -m benchmarks.changed_pages DATA main --diff      main against the working tree, with each page's diff
    python -m benchmarks.changed_pages DATA v1 v2 --diff ID  two commits, with the diff of one page

DATA is a folder of *.jsonl.xz files, or one such file. Each line is a page, with `id`, `url` and `html`. A page differs
if its content, title, notes, author, date, site or language does. The exit status is 1 if any page differs.

Only `outfetch.read` is called, so the two sides may be laid out differently. Both use the packages that are installed
now. Results are kept in .cache/changed-pages, which is safe to delete.
"""

import argparse
import difflib
import gzip
import hashlib
import io
import json
import lzma
import os
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache" / "changed-pages"
FIELDS = ("title", "author", "published", "site", "language", "notes", "content")
PARSERS = ("turbohtml", "w3lib")
# -P keeps the working directory off the path, so that PYTHONPATH decides which outfetch is imported.
READER = (sys.executable, "-P", "-c", "import runpy, sys; runpy.run_path(sys.argv[1])['read_pages'](*sys.argv[2:])")


def read_pages(pages, format, output):
    """Runs in a process of its own, with one side's source on the path."""
    import outfetch

    if not Path(outfetch.__file__).is_relative_to(os.environ["PYTHONPATH"]):
        sys.exit(f"Imported the wrong outfetch: {outfetch.__file__}")
    results = {}
    with lzma.open(pages, "rt", encoding="utf-8") as lines:
        for page in map(json.loads, lines):
            body = page["html"].encode(errors="replace")
            try:
                document = outfetch.read(body, "text/html; charset=utf-8", page["url"], format=format)
                fields = {name: getattr(document, name, None) for name in FIELDS}
            except Exception as error:
                fields = dict.fromkeys(FIELDS) | {"content": "", "notes": [f"Raised {error!r}"]}
            results[page["id"]] = {"url": page["url"], "type": page.get("type", ""), **fields}
    Path(output).write_bytes(gzip.compress(json.dumps(results).encode(), 1))


def source_files(commit):
    """The bytes of each file under src/, by path. With no commit, those of the working tree."""
    if commit is None:
        paths = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
        return {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
    git = subprocess.run(["git", "archive", "--format=zip", commit, "src"], cwd=ROOT, capture_output=True, check=False)
    if git.returncode:
        fail(f"Cannot read the commit {commit}: {git.stderr.decode(errors='replace').strip()}")
    with zipfile.ZipFile(io.BytesIO(git.stdout)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def results_at(commit, data_files, format):
    """What one side makes of each page, by the page's id."""
    files = source_files(commit)
    results = {}
    for pages in data_files:
        key = repr((sorted(files.items()), format, FIELDS, sys.version, [version(name) for name in PARSERS]))
        cached = CACHE / f"{hashlib.sha256(key.encode() + pages.read_bytes()).hexdigest()[:32]}.json.gz"
        if not cached.exists():
            print(f"Reading {pages.name} at {commit or 'the working tree'}", file=sys.stderr)
            fill_cache(cached, files, pages, format)
        results |= json.loads(gzip.decompress(cached.read_bytes()))
    return results


def fill_cache(cached, files, pages, format):
    """Read from a copy of the source, so that an edit made meanwhile cannot end up under the old key."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        output = Path(folder, "results")
        environment = os.environ | {"PYTHONPATH": str(Path(folder, "src")), "PYTHONHASHSEED": "0"}
        if subprocess.call([*READER, __file__, pages, format, output], env=environment):
            fail(f"Could not read {pages}. The error is above.")
        output.replace(cached)


def as_lines(page):
    return [f"{name}: {page[name]}" for name in FIELDS if name != "content"] + page["content"].split("\n")


def summary(name, old, new):
    before, after = (Counter(filter(None, page["content"].split("\n"))) for page in (old, new))
    lines = f"-{(before - after).total()} +{(after - before).total()} lines"
    fields = ", ".join(field for field in FIELDS if old[field] != new[field])
    return f"{name}  {old['type']}  {lines}  ({fields})  {old['url']}"


def fail(message):
    print(message, file=sys.stderr)
    sys.exit(2)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of *.jsonl.xz files, or one of them")
    parser.add_argument("old", nargs="?", default="HEAD", help="a commit (default: HEAD)")
    parser.add_argument("new", nargs="?", help="a commit (default: the working tree)")
    parser.add_argument("--diff", nargs="*", metavar="ID", help="print the diffs of these pages, or of all that differ")
    parser.add_argument("--format", default="markdown", choices=("markdown", "full", "text", "links"))
    given = parser.parse_args()
    sys.stdout.reconfigure(errors="backslashreplace")
    data_files = [given.data] if given.data.is_file() else sorted(given.data.glob("*.jsonl.xz"))
    if not data_files:
        fail(f"There is no *.jsonl.xz file at {given.data}. Give the folder that holds the pages.")

    old, new = (results_at(commit, data_files, given.format) for commit in (given.old, given.new))
    if unknown := [name for name in given.diff or () if name not in old]:
        fail(f"No page has the id {unknown[0]}. Run without --diff to list those that differ.")
    changed = [name for name in old if old[name] != new[name]]
    for name in changed:
        if given.diff and name not in given.diff:
            continue
        print(summary(name, old[name], new[name]))
        if given.diff is not None:
            sides = as_lines(old[name]), as_lines(new[name]), given.old, given.new or "working tree"
            print(*difflib.unified_diff(*sides, lineterm=""), "", sep="\n")
    by_type = ", ".join(
        f"{count} {kind}" for kind, count in Counter(old[name]["type"] for name in changed).most_common()
    )
    print(f"{len(changed):,} of {len(old):,} pages read differently" + (f": {by_type}" if changed else "."))
    sys.exit(bool(changed))


if __name__ == "__main__":
    main()
