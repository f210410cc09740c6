"""`zfse mcp`."""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec

from zfse.cli.common import command
from zfse.errors import UsageError
from zfse.workspace import Workspace


@command()
def mcp(workspace: Workspace) -> None:
    """Let an AI assistant search the index, over the Model Context Protocol."""
    if not find_spec("mcp"):
        raise UsageError('`zfse mcp` needs the extra zfse[mcp]. In your clone of zfse, run: pip install ".[mcp]"')
    from zfse.mcp import serve

    # A wrong folder or config fails here, where the client shows it. What plugins print is not for the client.
    with redirect_stdout(sys.stderr):
        _ = workspace.config
    serve(workspace)
