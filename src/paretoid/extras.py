"""Optional dependencies."""

from importlib.util import find_spec


def require(extra: str, *modules: str) -> None:
    """Name the extra to install, unless the `modules` that it brings are there."""
    for module in modules:
        if find_spec(module) is None:
            message = f"this needs {module}: pip install 'paretoid[{extra}]'"
            raise ModuleNotFoundError(message, name=module)
