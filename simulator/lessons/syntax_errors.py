"""TOML's own messages, put so that a lecturer can mend the line."""

import re

BACKSLASH = "write \\\\ for a backslash, or / in a file's path"
PAGE_HEADING = re.compile(r"\s*\[\[\s*page\s*]]")
CURLY_QUOTE = re.compile(r"[=\[{,]\s*[“”‘’]|[“”][]},\s]*$")
ODD_SPACE = re.compile(r"[^\S \t\r]")


def syntax_error_in_words(text: str, message: str) -> str:
    if not (place := re.search(r"at line (\d+)", message)):
        return f"{message}; is a closing quote or bracket missing?"
    lines = text.split("\n")[: int(place[1])]
    cause = _cause(lines[-1], message)
    words = f"line {len(lines)} {cause}" if cause else message + _advice(lines[-1], message)
    page = sum(bool(PAGE_HEADING.match(line)) for line in lines)
    return f"page {page}: {words}" if page else words


def _cause(line: str, message: str) -> str:
    unquoted = re.sub(r'"[^"]*"', "", line)
    if CURLY_QUOTE.search(unquoted):
        return 'has curly quotes; type straight ones (") around text'
    if message.startswith("Illegal character '\\n'"):
        return 'lacks its closing quote; text of several lines goes in """'
    if ODD_SPACE.search(unquoted):
        return "has a no-break space, as in text from a web page; type its spaces again"
    if message.startswith("Cannot overwrite"):
        return "gives a key a second time; is a [[page]] missing above it?"
    if message.startswith("Cannot declare") and "page]" in line:
        return "needs two brackets on each side, as in [[page]]"
    return ""


def _advice(line: str, message: str) -> str:
    if message.startswith("Expected newline") and line.count('"') > 2:
        return '; text with quotes inside it goes in """'
    if message.startswith("Invalid value"):
        return "; text goes in quotes, and true and false are in small letters"
    if message.startswith(("Unescaped", "Invalid hex")):
        return f"; {BACKSLASH}"
    if message.startswith(("Invalid statement", "Expected '='")):
        return "; a line is key = value, [[page]], or a comment that begins with #"
    return ""
