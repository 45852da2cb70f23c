"""The names that a file includes, under any condition, without preprocessing it."""

import re

from opscan.cpp.text.lexer import CODE_THEN_COMMENT

# A macro that stands for a file name counts as well, since `#include MACRO` may use it.
_DIRECTIVE = (
    r'#[ \t]*(?:include\w*(?:\s|\\\r?\n|/\*[^*\n]*\*/)*(?:"|<(?=[^>\n]*\.))'
    r'|define[ \t]+\w+[ \t]+["<](?=[^">\n]*\.\w+[">]))'
)
_IN_BYTES = re.compile((_DIRECTIVE + r'([^">\n]+)').encode())
_IN_TEXT = re.compile(_DIRECTIVE + r'([^">\n]+)')


def mentioned(content: bytes) -> list[bytes]:
    """Quick, and so it also takes what stands in comments. The standard library's headers are left out."""
    return _IN_BYTES.findall(content)


def included(content: bytes) -> set[str]:
    """The names that are not commented out, with `/`."""
    end = max((match.end() + 1 for match in _IN_BYTES.finditer(content)), default=0)
    code = CODE_THEN_COMMENT.sub(lambda match: match[1] + " ", content[:end].decode("utf-8", "surrogateescape"))
    return {name.strip().replace("\\", "/") for name in _IN_TEXT.findall(code)}
