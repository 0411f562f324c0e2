"""Citing through `serve --workspace`, with the official MCP client."""

import pytest
from agent import connect
from evidence_clients import river

pytestmark = pytest.mark.anyio


async def names(agent):
    return {tool.name for tool in (await agent.client.list_tools()).tools}


async def test_a_result_is_retained_only_once_it_is_cited(schemarouter, tmp_path, mode):
    folder = tmp_path / "workspace"
    with river(schemarouter, tmp_path):
        async with connect(schemarouter) as agent:
            usual = await names(agent)
            assert "result" not in await agent.call("river.listReadings")
        async with connect(schemarouter, "--workspace", str(folder), mode=mode) as agent:
            assert await names(agent) - usual == {"cite", "read_citation"}
            result = (await agent.call("river.listReadings"))["result"]
            for miss, code in [
                ({"pointer": "/3/site/name", "quote": "dam"}, "invalid_selection"),
                ({"pointer": "/3/depth"}, "invalid_selection"),
                ({"rows": [5, 7]}, "invalid_selection"),
                ({"pointer": "/3/flow", "rows": [0, 1]}, "invalid_source"),
            ]:
                assert (await agent.use("cite", result=result, **miss))["error"]["code"] == code
            assert not [*folder.glob("runs/*"), *folder.glob("authoring/*/*")]
            await agent.use("cite", result=result, pointer="/3/flow")
            await agent.use("cite", result=result, pointer="/3/site/name", quote="ir 3")
            await agent.use("cite", result=result, rows=[1, 2])
    async with connect(schemarouter, "--workspace", str(folder)) as agent:
        read = [await agent.use("read_citation", id=f"ref{letter}") for letter in "ABC"]
    assert [citation["evidence"] for citation in read[:2]] == [2.25, "ir 3"]
    assert read[2]["evidence"]["rows"] == [["1", "0.25", "weir 1"]]
    assert read[0]["reference"]["provenance"]["route"] == "river.listReadings"
    assert schemarouter("verify", "--workspace", folder)["runs"] == 1


async def test_files_come_only_from_configured_folders(schemarouter, tmp_path):
    shared, flags = tmp_path / "shared", ["--workspace", str(tmp_path / "workspace")]
    shared.mkdir()
    (shared / "notes.txt").write_text("one fish, two fish")
    (tmp_path / "shared-not.txt").write_text("private")
    (shared / "link.txt").symlink_to(tmp_path / "shared-not.txt")

    async def capture(path):
        return await agent.use("capture_file", filename=str(path), kind="text")

    async with connect(schemarouter, *flags) as agent:
        assert (await capture(shared / "notes.txt"))["error"]["code"] == "policy_denied"
    (schemarouter.home / "config.toml").write_text(f"[evidence]\nfolders = ['{shared}']\n")
    async with connect(schemarouter, *flags) as agent:
        for path in [tmp_path / "shared-not.txt", "../shared-not.txt", "link.txt", "../absent"]:
            assert (await capture(path))["error"]["code"] == "policy_denied"
        notes = {"snapshot": (await capture("notes.txt"))["id"]}
        assert (await agent.use("read_snapshot", **notes, offset=10))["text"] == "two fish"
        assert (
            "more than once" in (await agent.use("cite", **notes, quote="fish"))["error"]["message"]
        )
        astray = await agent.use("cite", **notes, quote="two", pointer="/0")
        assert astray["error"]["code"] == "usage"
        cited = await agent.use("cite", **notes, quote="fish", occurrence=1)
        assert (cited["payload"]["start"], cited["preview"]) == (14, "fish")
