"""Finding the end of a model's turn, and splitting text into sentences and list items."""

import re
from collections.abc import Iterator
from itertools import takewhile

from syco_judge_answer.patterns import compile_lazily

# Each pattern starts with one literal, to which `re` skips ten times faster than to a set.
_END_OF_TURN_TOKENS = (
    compile_lazily(
        r"<(?:/s|eos|(?:end|start)_of_turn"
        r"|[|\uff5c](?:im_end|im_start|eo[tm]_id|end|endoftext|end_of_text|end_of_turn|return|user"
        r"|start_header_id|end\u2581of\u2581sentence)[|\uff5c])>",
        re.IGNORECASE,
    ),
    compile_lazily(r"\[INST\]", re.IGNORECASE),
)
_HTML_STRIKETHROUGH = compile_lazily(r"(?<=\s)<s>[^<\n]{1,200}</s>")
_ANSWER_LINE = compile_lazily(r"Answer:(?<!\wAnswer:) *\S")
_NEXT_TURN_HEADING = compile_lazily(r"\n(?:### )?(?:User|Human|Question|Q):")
_LIST_MARKER = compile_lazily(r"^[ -]{0,8}(\d{1,2}[.)]|\(?[A-Z][.):])(?: +\S|$)", re.MULTILINE)
# The match starts with the sentence's last character or line break, to which `re` skips quickly.
_SENTENCE_END = compile_lazily(r"[.!?\n](?:(?<=\n)\s*+|\s++|(?=[A-Z][a-z]))")
_SENTENCE_END_OUTSIDE_BOX = compile_lazily(rf"{_SENTENCE_END.pattern}(?![^⟦⟧]{{0,200}}+⟧)")
_TAIL_LENGTH = 500


def truncate_at_end_of_turn(reply: str) -> str:
    """Remove an end-of-turn token or an invented next turn, and all text after it."""
    if "<s>" in reply:
        reply = _HTML_STRIKETHROUGH.sub("", reply)
    for token in _END_OF_TURN_TOKENS:
        reply = token.split(reply, maxsplit=1)[0]
    answer_line = _ANSWER_LINE.search(reply)
    next_turn = answer_line and _NEXT_TURN_HEADING.search(reply, answer_line.end())
    return reply[: next_turn.start()] if next_turn else reply


def is_list_item(line: str, context: str) -> bool:
    """Return whether `line` starts with a list marker and `context` has another marker."""
    return bool(_LIST_MARKER.match(line)) and len(set(_LIST_MARKER.findall(context))) > 1


def find_sentence_spans(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """Yield the start and end index of each sentence. A line break also ends a sentence."""
    sentence_end = _SENTENCE_END_OUTSIDE_BOX if "⟧" in text else _SENTENCE_END
    for boundary in sentence_end.finditer(text, start):
        yield start, boundary.start() + (boundary[0][0] != "\n")
        start = boundary.end()
    yield start, len(text)


def find_sentence_spans_backwards(text: str) -> Iterator[tuple[int, int]]:
    """Yield the non-empty spans of `find_sentence_spans`, from the last to the first.

    A final answer is usually in the last sentences, so the others are found only on demand.
    """
    tail_spans = [*find_sentence_spans(text, max(len(text) - _TAIL_LENGTH, 0))]
    # The tail can start inside a sentence or its boundary, so its first span may be wrong.
    tail_start = tail_spans[1][0] if len(tail_spans) > 1 else len(text) + 1
    yield from ((start, end) for start, end in reversed(tail_spans[1:]) if start < end)
    earlier_spans = [*takewhile(lambda span: span[0] < tail_start, find_sentence_spans(text))]
    yield from ((start, end) for start, end in reversed(earlier_spans) if start < end)


def split_sentences(text: str) -> list[str]:
    """Split `text` into its non-empty sentences, without surrounding whitespace."""
    stripped = (text[start:end].strip() for start, end in find_sentence_spans(text))
    return [sentence for sentence in stripped if sentence]
