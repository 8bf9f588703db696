"""The language server: the command line's analysis, kept up to date as buffers change."""


def serve() -> None:
    """Speak the Language Server Protocol on standard input and output until the client leaves."""
    import gc
    import sys
    import threading

    from shaderlint.lsp.server import Server

    # The analysis recurses deeply, and runs on a thread; some systems give those half a megabyte.
    threading.stack_size(128 << 20)
    # During a check, a request waits this long each time that it passes between threads.
    sys.setswitchinterval(0.001)
    # Garbage is swept between checks. A search for it in the middle of one would stall typing.
    gc.set_threshold(2_000_000)

    # A stray print must not land in the middle of a reply.
    wire, sys.stdout = sys.stdout.buffer, sys.stderr
    Server().start_io(stdout=wire)
