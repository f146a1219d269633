"""Runs the speed and memory benchmarks, one after another: python -m benchmarks PATH/wcxb-dev.jsonl.xz"""

import subprocess
import sys

from benchmarks import corpus

ON_PAGES = ("fetching", "mcp_calls", "harness", "bridge", "mcp_memory", "isolation")
ON_THEIR_OWN = ("pac", "connections", "hostile", "rendering", "wall")

data = corpus.arguments(__doc__).parse_args().pages

failed = []
for name in ON_PAGES + ON_THEIR_OWN:
    print(f"\n== {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *([data] if name in ON_PAGES else [])]):
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
