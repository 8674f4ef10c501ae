class CustodyError(Exception):
    """Every failure that a caller can act on. Branch on its class or its `code`, never on its message."""

    code: str

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code
