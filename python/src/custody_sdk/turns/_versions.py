import re
from importlib import metadata


def require_version(distribution: str, *, least: tuple[int, ...], below: tuple[int, ...], extra: str) -> None:
    """Call it before importing the framework, so that the error names the cause, and not some missing module."""
    wanted = f"{distribution}>={'.'.join(map(str, least))},<{'.'.join(map(str, below))}"
    try:
        found = metadata.version(distribution)
    except metadata.PackageNotFoundError:
        fix = f'Install custody-sdk with its extra "{extra}", or run: pip install "{wanted}"'
        raise ImportError(f"This adapter needs {distribution}, which is not installed. {fix}") from None
    if not least <= tuple(int(number) for number in re.findall(r"\d+", found)[:3]) < below:
        raise ImportError(f'This adapter does not support {distribution} {found}. Run: pip install "{wanted}"')
