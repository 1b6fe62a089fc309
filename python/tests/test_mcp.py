"""The official MCP client, against the real gym."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from serving import binary, examples, run_gym, serve


async def solve(streams):
    """Solves a task of the kind order_count from its text and the tools alone."""
    async with ClientSession(*streams[:2]) as session:
        task = (await session.initialize()).instructions
        assert (await session.get_prompt("task")).messages[0].content.text == task
        assert len((await session.list_tools()).tools) == 23

        async def search(tool, **arguments):
            result = await session.call_tool(tool, arguments)
            return json.loads(result.content[0].text.splitlines()[0])["results"]

        [customer] = await search("search_customers", email=re.search("<(.+)>", task)[1])
        orders, page = [], 1
        while found := await search("search_orders", customer_id=customer["customer_id"], page=page):
            orders, page = orders + found, page + 1
        facts = {"orders": len(orders), "cancelled": sum(order["status"] == "cancelled" for order in orders)}
        return (await session.call_tool("answer", {"message": f"You have {len(orders)} orders.", **facts})).structuredContent


@pytest.fixture
def seed(tmp_path):
    run_gym(tmp_path, "run", "--games", "support", "--agent", "idle", "-n", "150", "--out", "tasks.jsonl")
    episodes = map(json.loads, (tmp_path / "tasks.jsonl").read_text().splitlines())
    return str(next(episode["index"] for episode in episodes if episode["scenario"]["kind"] == "order_count"))


def test_a_task_is_solved_over_stdio(tmp_path, seed):
    async def attempt():
        arguments = ["mcp", "--split", "test", "--seed", seed, "--out", "graded.jsonl"]
        async with stdio_client(StdioServerParameters(command=binary(), args=arguments, cwd=tmp_path), sys.__stderr__) as streams:
            return await solve(streams)

    assert asyncio.run(attempt())["passed"]
    assert json.loads((tmp_path / "graded.jsonl").read_text())["seats"][0]["reward"] == 1


def test_a_task_is_solved_over_http(tmp_path, seed):
    async def attempt(url):
        async with streamable_http_client(f"{url}/mcp?split=test&seed={seed}") as streams:
            return await solve(streams)

    with serve(tmp_path) as served:
        assert asyncio.run(attempt(served.url))["passed"]
    assert [seat["reward"] for seat in served.trainees()] == [1]


def test_the_example_runs_as_written(tmp_path):
    environment = os.environ | {"PATH": str(Path(binary()).parent)}
    subprocess.run([sys.executable, "-c", examples("support.md", "python")[0]], cwd=tmp_path, env=environment, check=True)
    [log] = (tmp_path / "runs").glob("*.jsonl")
    assert json.loads(log.read_text())["end"] == "answer"
