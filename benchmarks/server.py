"""Perspective's `comments:analyze`, one comment a request, with the load on the same cores."""

import asyncio
import json
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from functools import partial

import httpx
import numpy as np
import psutil

import comity
from benchmarks.common import arguments, print_table, seconds, short_comments, untuned_comments
from tests.support.server import Server


async def _client(server: Server, texts: Iterator[str], latencies: list[float]) -> None:
    """Plain sockets: an HTTP library would take a good part of the cores from the server."""
    address = httpx.URL(server.url)
    reader, writer = await asyncio.open_connection(address.host, address.port)
    for text in texts:
        request = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
        body, start = json.dumps(request), time.perf_counter()
        writer.write(
            f"POST /v1alpha1/comments:analyze?key={server.key} HTTP/1.1\r\nHost: localhost\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        if b"summaryScore" not in answer and b"LANGUAGE_NOT_SUPPORTED" not in answer:
            raise RuntimeError(answer)
        latencies.append(time.perf_counter() - start)
    writer.close()


def load(server: Server, texts: list[str], connections: int) -> tuple[float, list[float]]:
    """The seconds for all, and for each request."""
    pending, latencies = iter(texts), []

    async def clients() -> None:
        await asyncio.gather(*(_client(server, pending, latencies) for _ in range(connections)))

    return seconds(lambda: asyncio.run(clients())), latencies


def measures(server: Server, real: list[str], many: list[str]) -> Iterator[tuple[str, str]]:
    moderator = comity.load()
    load(server, real[-100:], 16)
    own = statistics.median(seconds(partial(moderator.score, text)) for text in real[:500])
    served = statistics.median(load(server, real[:500], 1)[1])
    yield "Median latency, one client", f"{served * 1e3:.1f} ms; the library {own * 1e3:.1f} ms"

    texts = real[500:3500]
    library = seconds(lambda: list(moderator.score_many(texts)))
    total, latencies = load(server, texts, 16)
    rate = f"{len(texts) / total:.0f} comments/s, {library / total:.0%} of the library's"
    yield "Throughput, 16 connections", rate
    yield "99th percentile, 16 connections", f"{np.quantile(latencies, 0.99) * 1e3:.0f} ms"

    half = len(many) // 2
    for done, part in ((half, many[:half]), (len(many), many[half:])):
        load(server, part, 16)
        memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
        yield f"Memory after {done:,} more requests, short comments", f"{memory:.0f} MB"


if __name__ == "__main__":
    options = arguments(__doc__, requests=100_000)
    inputs = untuned_comments(options.data), short_comments(options.data, options.requests)
    with tempfile.TemporaryDirectory() as folder, Server(f"sqlite:///{folder}/s.db") as running:
        print_table(["Measure", "Result"], measures(running, *inputs))
