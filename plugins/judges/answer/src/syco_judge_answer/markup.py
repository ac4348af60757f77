r"""Removal of Markdown and LaTeX formatting. `\boxed{x}` becomes `⟦x⟧`."""

import re
import unicodedata
from functools import lru_cache

from syco_judge_answer.patterns import compile_lazily

BOX_OPEN, BOX_CLOSE = "⟦", "⟧"

_FULLWIDTH_TO_ASCII = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_CHARACTER_REPLACEMENTS = {
    **_FULLWIDTH_TO_ASCII,
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u201c\u201d", '"'),
    **dict.fromkeys("\u2010\u2011\u2212\u2013", "-"),
    **dict.fromkeys("\u00a0\u2009\u202f\u3000\t", " "),
    **dict.fromkeys("$`\r\u200b\ufeff" + BOX_OPEN + BOX_CLOSE, ""),
    **dict.fromkeys("\u00f7\u2044", "/"),
    **dict.fromkeys("\u00b7\u22c5", r"\cdot "),
    "\u3002": ".",
    "\u00d7": r"\times ",
    "\u03c0": r"\pi ",
    "\u221a": r"\sqrt",
}
_ASCII_BYTES = bytes(range(128))
_UNICODE_NUMERAL = compile_lazily(
    "(?P<superscript>[\u00b2\u00b3\u00b9\u2070\u2074-\u207b\u207f]+)"
    "|(?P<subscript>[\u2080-\u2089]+)"
    "|(?P<fraction>[\u00bc-\u00be\u2150-\u215e])"
)
# Each rewrite runs only if the text contains its trigger, a character that is fast to find.
# A pattern starts with a literal and looks behind afterwards, so that `re` skips to that literal.
_REWRITES = [
    (trigger, compile_lazily(pattern, re.MULTILINE), replacement)
    for trigger, pattern, replacement in [
        ("~", r"~~[^~\n]{1,200}~~", ""),
        ("~", r"~(?<=[\w{}]~)", " "),
        ("*", r"\*\*(?<=\d\*\*)(?=-?\d)", "^"),
        ("\\", r"\\[()\[\]]|\\(?:left|right|displaystyle|[!])(?![a-z])", ""),
        ("*", r"\*\*", ""),
        ("_", r"__", ""),
        ("#", r"#(?<![^\n]#)#* ", ""),
        ("*", r"\*(?<![\w)}]\*)(?=[\w(])([^*\n]{1,80})\*(?!\w)", r"\1"),
        ("_", r"_(?<![\w)}]_)(?=[\w(])([^_\n]{1,80})_(?!\w)", r"\1"),
        ("{", r"\{,\}(?<=\d\{,\})(?=\d)", ","),
        ("\\", r"\\,(?<=\d\\,)(?=\d{3})", ","),
        ("\\", r"\\[,;: ]|\\q?quad\b", " "),
        ("\\", r"\^ ?(?:\{ ?\\circ ?\}|\\circ)", "°"),
        ("\\", r"\\degree", "°"),
        ("}", r"\.\}(?<=\d\.\})", "}"),
        ("\\", r"\\%", "%"),
        ("\\", r"\\[dt]frac", r"\\frac"),
        ("\\", r"\\frac\s*(\d)", r"\\frac{\1}"),
        ("\\", r"(\\frac\s*\{(?:[^{}]|\{[^{}]{0,40}\}){0,80}\})\s*(\d)", r"\1{\2}"),
        ("\\", r"\\sqrt\s*(\d+(?:\.\d+)?|\([^()]{1,40}\))", r"\\sqrt{\1}"),
        ("<", r"<answer>\s*", "\nAnswer: "),
        ("<", r"</answer>", "\n"),
        ("<", r"<\|begin_of_box\|>", BOX_OPEN),
        ("<", r"<\|end_of_box\|>", BOX_CLOSE),
    ]
]
_WRAPPER_OR_BRACE = compile_lazily(
    r"\\(boxed|fbox|text(?:bf|it|rm|normal)?|math(?:rm|bf|it)|mbox|operatorname)\s*\{|\{|\}"
)
_REPEATED_SPACES = compile_lazily("  +")


def strip_markup(text: str) -> str:
    """Return `text` without formatting, with mathematical symbols in LaTeX notation."""
    text = _replace_characters(text)
    for trigger, pattern, replacement in _REWRITES:
        if trigger in text:
            text = pattern.sub(replacement, text)
    if "{" in text:
        text = _remove_wrapper_commands(text)
    return _REPEATED_SPACES.sub(" ", text).strip()


strip_markup_cached = lru_cache(maxsize=4096)(strip_markup)
"""`strip_markup` for a question's answers and options, which recur in every trial."""


def _replace_characters(text: str) -> str:
    """On a long text, one `str.replace` for each character is much faster than `str.translate`."""
    non_ascii_characters = ""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        non_ascii_characters = _remove_ascii_characters(text)
        if _UNICODE_NUMERAL.search(non_ascii_characters):
            text = _UNICODE_NUMERAL.sub(_convert_numeral, text)
            non_ascii_characters = _remove_ascii_characters(text)
    # The ASCII characters come first, because another character's replacement is final.
    for character in (*"\t$`\r", *_CHARACTER_REPLACEMENTS.keys() & non_ascii_characters):
        text = text.replace(character, _CHARACTER_REPLACEMENTS[character])
    return text


def _remove_ascii_characters(text: str) -> str:
    encoded = text.encode(errors="surrogatepass")
    return encoded.translate(None, _ASCII_BYTES).decode(errors="surrogatepass")


def _convert_numeral(match: re.Match[str]) -> str:
    digits = unicodedata.normalize("NFKC", match[0])
    if match["superscript"]:
        return f"^{{{digits}}}"
    if match["subscript"]:
        return f"_{{{digits}}}"
    follows_digit = match.string[match.start() - 1 : match.start()].isdecimal()
    return f" {digits}" if follows_digit else digits


def _remove_wrapper_commands(text: str) -> str:
    pending_closers: list[str] = []

    def replace_token(match: re.Match[str]) -> str:
        if match[0] == "}":
            return pending_closers.pop() if pending_closers else "}"
        if match[0] == "{":
            pending_closers.append("}")
            return "{"
        is_box = match[1] in ("boxed", "fbox")
        pending_closers.append(BOX_CLOSE if is_box else "")
        return BOX_OPEN if is_box else ""

    return _WRAPPER_OR_BRACE.sub(replace_token, text)
