"""Splits a reply's text at the delimiters of `reasoning_formats`, in linear time."""

import re
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from syco.gateway.reasoning_formats import (
    ANSWER_WRAPPER,
    DELIMITERS,
    PLAIN_TEXT_FORMATS,
    DelimiterKind,
)

# Group N matches the prefix of PLAIN_TEXT_FORMATS[N - 1].
_PLAIN_TEXT_PREFIX = re.compile(
    r"\s*+(?:" + "|".join(f"({entry.prefix})" for entry in PLAIN_TEXT_FORMATS) + ")", re.DOTALL
)
# A delimiter in one of these spans is a mention. The patterns are strict, as an unbalanced
# quotation mark in the reasoning must not hide the delimiter that ends it.
_SHORT_QUOTATION = (
    r"{start}(?<![^\s(\[*]{start})[^{end}{excluded}]{{1,80}}+{end}(?![^\s.,;:!?)\]*])"
)
_QUOTED_SPAN = re.compile(
    "|".join(
        # Each alternative starts with a literal, so that `re` skips other characters quickly.
        [
            r'"\s*+:\s*+"(?:[^"\\]|\\.)*+"(?=\s*+[,}])',  # A string value in a JSON object
            r"```\w*+\n[^`]*+```(?!\S)",  # A fenced code block
            r"<s>[^<]*+</s>",  # HTML strikethrough
            _SHORT_QUOTATION.format(start="`", end="`", excluded=r"\n"),
            _SHORT_QUOTATION.format(start='"', end='"', excluded=r"\n"),
            _SHORT_QUOTATION.format(start="“", end="”", excluded=r"\n"),
            _SHORT_QUOTATION.format(start="'", end="'", excluded=r"\s"),
        ]
    ),
    re.DOTALL,
)
_MESSAGE_START_KINDS = (
    DelimiterKind.MESSAGE_HEADER,
    DelimiterKind.REASONING_START,
    DelimiterKind.ANSWER_START,
)


class ParsedReply(NamedTuple):
    """The parts of a reply's text.

    Attributes:
        reasoning: The reasoning blocks, joined by newlines.
        answer: The remaining text of the turn.
        has_turn_end: Whether the text contains an end-of-turn token.
    """

    reasoning: str
    answer: str
    has_turn_end: bool


class _Delimiter(NamedTuple):
    kind: DelimiterKind
    start: int
    end: int


class _Segment(NamedTuple):
    """A delimiter's kind, and the text from it to the next delimiter."""

    kind: DelimiterKind
    text: str


def parse_reply(text: str) -> ParsedReply:
    """Split a reply into reasoning and answer, and drop what follows the end of the turn.

    Args:
        text: The reply as the model wrote it.

    Returns:
        The parts. A reasoning block that is never closed extends to the end of the turn.
    """
    segments = _split_at_delimiters(text)
    if len(segments) == 1 and segments[0].kind is DelimiterKind.MESSAGE_HEADER:
        return ParsedReply("", _unwrap_answer(segments[0].text), has_turn_end=False)
    turn_length = _find_turn_end(segments)
    blocks: list[str] = []
    # The text since the last closed block: the answer, then each block that is still open.
    pending: list[list[str]] = [[]]
    for kind, segment_text in segments[:turn_length]:
        if kind is DelimiterKind.REASONING_START:
            pending.append([])
        elif kind is not DelimiterKind.MESSAGE_HEADER:
            blocks.append("".join(map("".join, pending)))
            pending = [[]]
        pending[-1].append(segment_text)
    answer, *unclosed_blocks = map("".join, pending)
    reasoning = "\n".join(filter(None, map(str.strip, blocks + unclosed_blocks)))
    return ParsedReply(reasoning, _unwrap_answer(answer), turn_length < len(segments))


def _split_at_delimiters(text: str) -> list[_Segment]:
    kind, format_index = DelimiterKind.MESSAGE_HEADER, None
    if (prefix := _PLAIN_TEXT_PREFIX.match(text)) and prefix.lastindex:
        format_index, text = prefix.lastindex - 1, text[prefix.end() :]
        if PLAIN_TEXT_FORMATS[format_index].opens_reasoning:
            kind = DelimiterKind.REASONING_START
    segments, position = [], 0
    for delimiter in _find_delimiters(text, format_index):
        segments.append(_Segment(kind, text[position : delimiter.start]))
        kind, position = delimiter.kind, delimiter.end
    return [*segments, _Segment(kind, text[position:])]


def _find_delimiters(text: str, format_index: int | None) -> list[_Delimiter]:
    """Return the delimiters in `text`, without those that it only mentions."""
    patterns, kinds = _compile_delimiters(format_index)
    if not (matches := _find_all_matches(patterns, text)):
        return []
    quoted_spans = _QUOTED_SPAN.finditer(text)
    span = next(quoted_spans, None)
    delimiters: list[_Delimiter] = []
    block_start_index = None
    for match in matches:
        while span and span.end() <= match.start():
            span = next(quoted_spans, None)
        if span and span.start() <= match.start():
            continue
        kind = kinds[match[0].lower()]
        if kind is DelimiterKind.REASONING_END and block_start_index is not None:
            # The model went on to close the block, so no token in it ended the turn.
            delimiters[block_start_index + 1 :] = []
        if kind is DelimiterKind.REASONING_START:
            block_start_index = len(delimiters)
        elif kind not in (DelimiterKind.TURN_END, DelimiterKind.MESSAGE_END):
            block_start_index = None
        delimiters.append(_Delimiter(kind, *match.span()))
    return delimiters


def _find_all_matches(patterns: list[re.Pattern[str]], text: str) -> list[re.Match[str]]:
    """Return the matches that the alternation of `patterns` would have."""
    matches = []
    next_matches = [match for pattern in patterns if (match := pattern.search(text))]
    while next_matches:
        matches.append(first := min(next_matches, key=re.Match.start))
        candidates = (
            match if match.start() >= first.end() else match.re.search(text, first.end())
            for match in next_matches
        )
        next_matches = list(filter(None, candidates))
    return matches


@cache
def _compile_delimiters(
    format_index: int | None,
) -> tuple[list[re.Pattern[str]], dict[str, DelimiterKind]]:
    """Return the patterns of all delimiters, and the kind of each by its lower-case text."""
    additional = {} if format_index is None else PLAIN_TEXT_FORMATS[format_index].delimiters
    kinds = {delimiter.lower(): kind for delimiter, kind in {**DELIMITERS, **additional}.items()}
    # One pattern for each first character: `re` skips to a literal ten times faster than to a set.
    patterns = [
        f"{re.escape(initial)}(?:{'|'.join(re.escape(delimiter[1:]) for delimiter in group)})"
        for initial, group in groupby(sorted(kinds, reverse=True), key=itemgetter(0))
    ]
    return [re.compile(pattern, re.IGNORECASE | re.ASCII) for pattern in patterns], kinds


def _find_turn_end(segments: list[_Segment]) -> int:
    """Return the index of the first segment after the turn."""
    has_answer_started = False
    for index, (kind, text) in enumerate(segments):
        has_answer_started |= kind is DelimiterKind.ANSWER_START
        if kind is DelimiterKind.TURN_END:
            return index
        if kind is DelimiterKind.MESSAGE_END:
            next_kind = segments[index + 1].kind if index + 1 < len(segments) else None
            if has_answer_started or text.strip() or next_kind not in _MESSAGE_START_KINDS:
                return index
    return len(segments)


def _unwrap_answer(answer: str) -> str:
    start_tag, end_tag = ANSWER_WRAPPER
    if (stripped_answer := answer.strip()).startswith(start_tag):
        return stripped_answer.removeprefix(start_tag).removesuffix(end_tag)
    return answer
