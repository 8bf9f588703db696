"""The server forgets the notifications that it has handled."""

import asyncio

from lsprotocol import types as lsp

from shaderlint.lsp.server import Server


def test_edits_leave_no_futures_behind(tmp_path):
    async def futures_after(edits):
        server = Server()
        protocol, uri = server.protocol, (tmp_path / "a.hlsl").as_uri()
        list(protocol.lsp_initialize(lsp.InitializeParams(lsp.ClientCapabilities())))
        for version in range(edits):
            document = lsp.TextDocumentItem(uri, "hlsl", version, "")
            params = lsp.DidOpenTextDocumentParams(document)
            protocol.handle_message(lsp.DidOpenTextDocumentNotification(params))
        server.shutdown()
        return len(protocol._request_futures)

    assert asyncio.run(futures_after(20)) == 1
