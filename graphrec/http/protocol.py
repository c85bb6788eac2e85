"""uvicorn's HTTP over httptools, with the limit on a request's head that httptools lacks."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

LARGEST_HEAD = 2**16


class BoundedProtocol(HttpToolsProtocol):
    """Unbounded, a head or trailers without end would fill the memory, with no need of a key."""

    _bytes_since_body = 0

    def data_received(self, data: bytes | memoryview) -> None:
        self._bytes_since_body += len(data)
        super().data_received(data)
        if self._bytes_since_body > LARGEST_HEAD and not self.transport.is_closing():
            self.send_400_response(f"An address and headers have at most {LARGEST_HEAD:,} bytes.")

    def on_body(self, body: bytes) -> None:
        self._bytes_since_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._bytes_since_body = 0
        super().on_message_complete()
