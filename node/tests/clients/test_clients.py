"""Mailda's two protocols, through the official MCP SDK and pytest-lsp. A test in mcp.rs runs this."""

import os

import httpx2
import pytest
import pytest_lsp
from lsprotocol import types
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

pytestmark = pytest.mark.asyncio
MAILDA = os.environ["MAILDA"]
URI = "file:///desk/a.yaml"


def on_standard_input():
    return stdio_client(StdioServerParameters(command=MAILDA, args=["mcp"], env=dict(os.environ)))


def over_http():
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {os.environ['MAILDA_TOKEN']}"}, trust_env=False)
    return streamable_http_client(f"{os.environ['MAILDA_URL']}/mcp", http_client=http)


@pytest.mark.parametrize("transport", [on_standard_input, over_http])
async def test_an_agent_reads_writes_and_drafts_a_butler(transport):
    async with Client(transport()) as client:
        assert "case_list" in [tool.name for tool in (await client.list_tools()).tools]
        assert "Quote a" in (await client.call_tool("case_list")).content[0].text
        reply = {"mailboxId": "help@example.com", "caseId": 1, "reply": True, "body": "Hello"}
        assert not (await client.call_tool("send_compose", reply)).is_error
        source = (await client.read_resource("mailda://manual/starter")).contents[0].text
        assert '"ok":true' in (await client.call_tool("check", {"source": source})).content[0].text
        assert not (await client.call_tool("butler_draft", {"source": source})).is_error
        assert (await client.call_tool("butler_publish", {"name": "NAME"})).is_error


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[MAILDA, "lsp"]))
async def editor(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(capabilities=pytest_lsp.client_capabilities("neovim")))
    yield
    await lsp_client.shutdown_session()


async def test_an_editor_is_shown_a_mistake_and_offered_its_fix(editor):
    with open(os.path.join(os.path.dirname(__file__), "../../crates/authoring/text/starter.yaml")) as starter:
        text = starter.read().replace("event.subject", "event.subjct")
    editor.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(URI, "yaml", 1, text)))
    await editor.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    [mistake] = editor.diagnostics[URI]
    file = types.TextDocumentIdentifier(URI)
    offered = await editor.text_document_completion_async(types.CompletionParams(file, mistake.range.start))
    assert "subject" in [item.label for item in offered]
    context = types.CodeActionContext([mistake])
    [fix] = await editor.text_document_code_action_async(types.CodeActionParams(file, mistake.range, context))
    assert fix.edit.changes[URI][0].new_text == "subject"
    before = types.Position(mistake.range.start.line, mistake.range.start.character - 2)
    hover = await editor.text_document_hover_async(types.HoverParams(file, before))
    assert "What started the run" in hover.contents.value
