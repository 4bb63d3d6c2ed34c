"""What a user's rule and a user's environment share: reading the file, and naming a faulty line."""

import ast
import io
import tokenize
import traceback
from pathlib import Path

from simulator.common.errors import QscopeError

LARGEST = 200_000  # bytes
ENDLESS_CALL = "this line had not finished after some seconds, so it was stopped"


def read_python(name: str, what: str) -> str:
    try:
        with Path(name).open("rb") as file:
            raw = file.read(LARGEST + 1)
        encoding = tokenize.detect_encoding(io.BytesIO(raw).readline)[0]
        # As text, so that Windows' line endings do not make it another rule.
        text = io.TextIOWrapper(io.BytesIO(raw[:LARGEST]), encoding).read()
    except OSError as error:
        raise QscopeError(f"{name} cannot be read: {error.strerror}") from error
    except (SyntaxError, UnicodeError) as error:
        raise QscopeError(f"{name} is not Python text; save it as UTF-8") from error
    if len(raw) > LARGEST:
        raise QscopeError(f"{name} is over {LARGEST // 1000} kB, too long for {what}")
    return text


def line_and_cause(error: BaseException, path: str) -> tuple[int | None, str]:
    """The last line of that file on the way to the error, and the error in one line."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == path]
    cause = str(error)
    if isinstance(error, SyntaxError) and not lines:
        lines, cause = [error.lineno or 0], error.msg
    cause = ": ".join(filter(None, [type(error).__name__, " ".join(cause.split())[:300]]))
    return lines[-1] if lines else None, cause


class Interruptible(ast.NodeTransformer):
    def visit_ExceptHandler(self, handler: ast.ExceptHandler) -> ast.AST:
        """A bare `except` would swallow the watchdog's `Endless`, and Ctrl-C too."""
        if handler.type is None or getattr(handler.type, "id", "") == "BaseException":
            handler.type = ast.copy_location(ast.Name("Exception", ast.Load()), handler)
        return self.generic_visit(handler)
