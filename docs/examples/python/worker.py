"""A gcbench worker that runs the classic workload on CPython's own heap."""
from __future__ import annotations

import gc
import math
import sys
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MASK_32, MASK_64 = 2**32 - 1, 2**64 - 1
UNKNOWN = -1  # How the protocol spells a figure that does not apply.
SUPPORTED = {"workload": "classic", "revision": "1",
             "teams": "1", "soak-ns": "0"}

request = dict(word.split("=", 1) for word in sys.argv[1:] if "=" in word)
records = open(int(request["fd"]), "w", buffering=1, encoding="utf-8")
phases: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)


@dataclass(slots=True)
class Node:
    depth: int
    label: int
    left: Node | None = None
    right: Node | None = None


def node_and_hole(depth: int, label: int, left: Node | None = None,
                  right: Node | None = None) -> Node:
    node = Node(depth, label, left, right)
    Node(0, 0)
    return node


holes = request.get("holes") == "1"
new_node = node_and_hole if holes else Node


def populate(node: Node) -> Node:
    if node.depth > 0:
        node.left = new_node(node.depth - 1, 2 * node.label & MASK_32)
        node.right = new_node(node.depth - 1, (2 * node.label + 1) & MASK_32)
        populate(node.left)
        populate(node.right)
    return node


def top_down(depth: int) -> Node:
    return populate(new_node(depth, 1))


def bottom_up(depth: int, label: int = 1) -> Node:
    if depth == 0:
        return new_node(0, label)
    left = bottom_up(depth - 1, 2 * label & MASK_32)
    right = bottom_up(depth - 1, (2 * label + 1) & MASK_32)
    return new_node(depth, label, left, right)


def nodes(depth: int) -> int:
    return (2 << depth) - 1


def read_meters() -> dict[str, int]:
    return {"wall_ns": time.monotonic_ns(), "cpu_ns": time.process_time_ns(),
            "collections": sum(gen["collections"] for gen in gc.get_stats())}


@contextmanager
def phase(name: str, depth: int = UNKNOWN, trees: int = 1) -> Iterator[None]:
    """Add what the body costs to this iteration's totals for the phase."""
    phases[name, depth].subtract(read_meters())
    yield
    ops = 1 if depth == UNKNOWN else trees * nodes(depth) * (2 if holes else 1)
    phases[name, depth].update(read_meters(), ops=ops)


def run_pass() -> tuple[Node, array[float]]:
    stretch_depth = int(request["stretch-depth"])
    with phase("stretch", stretch_depth):
        bottom_up(stretch_depth)
    with phase("long-lived-tree", int(request["long-lived-depth"])):
        tree = top_down(int(request["long-lived-depth"]))
    with phase("long-lived-array"):
        doubles = array("d", [0.0]) * int(request["array-size"])
        for i in range(len(doubles) // 2):
            doubles[i] = 1.0 / i if i > 0 else math.inf
    for depth in range(int(request["min-depth"]), int(request["max-depth"]) + 1,
                       int(request["depth-step"])):
        trees = 2 * nodes(stretch_depth) // nodes(depth)
        for name, build in ("top-down", top_down), ("bottom-up", bottom_up):
            with phase(name, depth, trees):
                for _ in range(trees):
                    build(depth)
    return tree, doubles


def tree_sum(node: Node | None) -> int:
    if node is None:
        return 0
    below = tree_sum(node.left) + tree_sum(node.right)
    return below + node.label + (node.depth << 32)


def checksum(tree: Node, doubles: array[float]) -> str:
    bits = array("Q", doubles[:len(doubles) // 2].tobytes())
    x = (tree_sum(tree) + sum(bits) + 0x9E3779B97F4A7C15) & MASK_64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK_64
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK_64
    return f"{x ^ x >> 31:016x}"


def send(kind: str, **fields: object) -> None:
    pairs = (f"{name}={value}" for name, value in fields.items())
    print(kind, *pairs, sep="\t", file=records)


def run_iteration(warmup: bool, expected: str | None) -> str:
    least_ns = int(request["warmup-ns" if warmup else "iteration-ns"])
    total: Counter[str] = Counter()
    phases.clear()
    while True:
        total.subtract(read_meters())
        kept = run_pass()
        total.update(read_meters(), passes=1)
        found = checksum(*kept)
        del kept  # The reset, which must not be timed.
        if expected is None:
            expected = found
            send("fork", checksum=found)
        if found != expected:
            send("fail", status="invalid", message="the kept data changed")
            sys.exit(1)
        if total["wall_ns"] >= least_ns:
            break
    ops = sum(figures["ops"] for figures in phases.values())
    send("iteration", warmup=int(warmup), ops=ops, **total)
    for (name, depth), figures in phases.items():
        send("phase", name=name, depth=depth, **figures)
    return expected


def main() -> None:
    send("hello", protocol=1, backend="cpython")
    if "workload" not in request:
        send("fact", version=sys.version.split()[0])
        send("traits", collects=1)
    elif any(request[name] != value for name, value in SUPPORTED.items()):
        send("fail", status="unsupported",
             message="it runs only classic, with one team and no soak")
        return
    else:
        warmups, expected = int(request["warmup"]), None
        for i in range(warmups + int(request["iterations"])):
            expected = run_iteration(i < warmups, expected)
        status = Path("/proc/self/status").read_text()
        peak_rss_kib = int(status.split("VmHWM:")[1].split()[0])
        send("fork", peak_rss_bytes=1024 * peak_rss_kib)
    send("done")


if __name__ == "__main__":
    main()
