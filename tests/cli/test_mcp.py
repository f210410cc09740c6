"""`zfse mcp` as a process, asked by the official client."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from tests.support.workspace import page

TEXT = "The heddle lifts the warp, and the shuttle carries the weft across it."


async def converse(workspace):
    arguments = ["-m", "zfse", "mcp", "--config", str(workspace.paths.config)]
    stray_lines = []

    async def note(message):
        stray_lines.append(message)

    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(command, message_handler=note) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        tools = (await client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
            ["search", "page_text", "why"], True
        )
        found = await call("search", query="heddle")
        assert {each["title"]: each["snippet"] for each in found["results"]} == {"Loom": TEXT, "Shy": ""}
        assert (found["total"], (await call("search", query="heddle", limit=1))["more"]) == (2, True)

        start = await call("page_text", url="https://a.test/loom", length=50)
        end = await call("page_text", url="https://a.test/loom", offset=start["next_offset"])
        assert (start["text"] + end["text"], end["next_offset"]) == (TEXT, None)
        for url in ("shy.test", "brief.test", "fleeting.test"):
            answer = await call("page_text", url=url)
            assert answer["notice"] and "patience" not in str(answer) and "heddle" not in str(answer)
        assert (await call("page_text", url="brief.test", offset=20))["text"] == ""

        assert (await call("why", url="a.test/loom"))["outcome"] == "indexed"
        assert "Write it like lang:en" in await call("search", query="lang:")
        assert "not an indexed page" in await call("page_text", url="a.test/none")
        assert "less than or equal to 50" in await call("search", query="loom", limit=51)
        workspace.block("a.test")
        assert "not an indexed page" in await call("page_text", url="https://a.test/loom")
    assert stray_lines == []


def test_an_assistant_searches_reads_and_asks_why(workspace):
    robots = '<meta name="robots" content="{}">'.format
    workspace.plugin("print('loaded')\n@ranker\ndef noisy(c, query):\n    print('ranked')\n    return [1] * len(c)")
    workspace.configure('[[Rankers]]\ntype = "plugin.noisy"')
    workspace.add_pages(
        {
            "https://a.test/loom": page("Loom", TEXT),
            "https://shy.test/": page("Shy", f"{TEXT} Hush.", head=robots("nosnippet")),
            "https://brief.test/": page("Brief", "Sourdough needs flour and patience.", head=robots("max-snippet:20")),
            "https://fleeting.test/": page("Fleeting", "Rye needs patience.", head=robots("noarchive")),
        }
    )
    asyncio.run(converse(workspace))
