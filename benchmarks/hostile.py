"""Reports each hostile shape whose cost or output grows faster than its size, or that makes a reader fail.

python -m benchmarks.hostile [--format F] [--seed N] [--mixed N] [--size BYTES] [--only TEXT]

Each shape is read at `--size` and at ten times that, in a child process that is stopped after a few seconds. The
default size is the most that is ever read on the event loop, so the worst cost there is printed too.
"""

import argparse
import sys
import time
from pathlib import Path

from benchmarks import hostile_shapes
from outfetch.convert.document import FORMATS
from outfetch.convert.run import read_here
from outfetch.errors import FetchError
from outfetch.workers.offload import INLINE_BYTES
from outfetch.workers.pool import MEMORY_BYTES
from outfetch.workers.process import Child, ChildError

# Ten times the input may cost this many times as much, which leaves room for caches and noise.
MOST_GROWTH = 25
NOTICEABLE_SECONDS = 0.03
MOST_OUTPUT = 20


def cost(shape: hostile_shapes.Shape, size: int, format: str) -> tuple[float, float]:
    """CPU seconds, and characters of content for each byte."""
    body = shape.body(size)
    started = time.process_time()
    try:
        content = read_here(body, shape.content_type, "https://example.com/a/", format).content
    except FetchError:
        content = ""
    return time.process_time() - started, len(content) / len(body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", choices=FORMATS, default="markdown")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mixed", type=int, default=300)
    parser.add_argument("--size", type=int, default=INLINE_BYTES)
    parser.add_argument("--only", default="", help="only the shapes whose label holds this")
    args = parser.parse_args()
    # A child imports nothing from the working directory, and knows no __main__.
    sys.path.append(str(Path(__file__).parent / ".."))
    from benchmarks.hostile import cost

    shapes = [*hostile_shapes.listed(), *hostile_shapes.mixed(args.seed, args.mixed)]
    shapes = [shape for shape in shapes if args.only in hostile_shapes.label(shape)]
    child, findings, worst = Child("hostile", MEMORY_BYTES), 0, (0.0, "")

    def measure(shape: hostile_shapes.Shape, size: int) -> tuple[float, float]:
        return child.call(cost, shape, size, args.format, seconds=10)

    for shape in shapes:
        label, finding = hostile_shapes.label(shape), ""
        try:
            small = measure(shape, args.size)[0]
            if small > NOTICEABLE_SECONDS / 3:  # It may have paid for an import.
                small = min(small, measure(shape, args.size)[0])
            worst = max(worst, (small, label))
            large, output = measure(shape, args.size * 10)
            if large > max(NOTICEABLE_SECONDS, small * MOST_GROWTH):
                large = min(large, measure(shape, args.size * 10)[0])
            if large > max(NOTICEABLE_SECONDS, small * MOST_GROWTH):
                finding = f"{small * 1000:.0f} ms, then {large * 1000:.0f} ms"
            elif output > MOST_OUTPUT:
                finding = f"output is {output:.0f} times the input"
        except ChildError as error:
            finding = " ".join([error.cause.name, *map(str.strip, error.detail.splitlines()[-4:])])
            child = Child("hostile", MEMORY_BYTES)
        if finding:
            findings += 1
            print(f"{label}: {finding}", flush=True)
    print(f"{findings} findings in {len(shapes)} shapes")
    print(f"The worst at {args.size:,} bytes: {worst[0] * 1000:.0f} ms, {worst[1]}")


if __name__ == "__main__":
    main()
