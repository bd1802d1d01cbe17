"""Threads parse and rewrite JSON documents, and the main thread keeps the latest."""

import json
import zlib
from collections import deque
from concurrent.futures import ThreadPoolExecutor


def rewrite(number: int) -> list[dict[str, object]]:
    rows = [
        {"id": number * 1000 + i, "name": f"row-{i}" * (1 + (number + i) % 9), "parts": [i / 4, [number]]}
        for i in range(200 + number % 300)
    ]
    parsed: list[dict[str, object]] = json.loads(json.dumps(rows))
    return sorted(parsed, key=lambda row: str(row["name"]))


def main() -> None:
    checksum = 0
    latest: deque[list[dict[str, object]]] = deque(maxlen=60)
    with ThreadPoolExecutor(4) as pool:
        for start in range(0, 144, 8):
            for rows in pool.map(rewrite, range(start, start + 8)):
                latest.append(rows)
                checksum = zlib.crc32(repr(latest[0][::16]).encode(), checksum)
    print(checksum)


main()
