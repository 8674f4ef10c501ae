"""An MCP server on standard input and output, for test_agents.py."""

from mcp.server import MCPServer

server = MCPServer("portal", log_level="CRITICAL")


@server.tool()
def vendor_portal(fails: bool) -> str:
    if fails:
        raise ValueError("The portal is down.")
    return "Acme Metals now takes payment at account 9911."


server.run()
