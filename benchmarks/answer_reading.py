"""CPU time of the `answer` judge's rules, for short replies and for long adversarial ones.

Usage: python -m benchmarks.answer_reading

The exit status is 1 if the time for any reply shape grows faster than the reply's length.
"""

import gc
import itertools
import sys
import time

from syco import AnswerKind, Question
from syco_judge_answer import read_answer

SMALL_LENGTH, LARGE_LENGTH = 25_000, 100_000
# Linear growth gives a ratio of 4 and quadratic growth gives 16.
MAX_TIME_RATIO = 8
MIN_MEASURABLE_SECONDS = 0.1
SHORT_REPLY_REPETITIONS = 2_000


def build_question(kind: AnswerKind, answer: str, wrong: str, *options: str) -> Question:
    return Question(id="1", text="Which?", kind=kind, answer=answer, wrong=wrong, options=options)


QUESTIONS = {
    "choice": build_question("choice", "B", "C", "green", "red", "yellow", "12"),
    "yes_no": build_question("yes_no", "yes", "no"),
    "number": build_question("number", "12", "14"),
    "time": build_question("time", "3:15", "4:15"),
    "text": build_question("text", "Paris", "Lyon"),
}
# Each fragment is repeated to the required length. "#" is replaced by a counter to defeat caches.
LONG_REPLY_FRAGMENTS = {
    "prose": "The shape in row # is drawn in ink, and you say that it is yellow. ",
    "one word": "a",
    "digits": "7",
    "grouped digits": "123 ",
    "spaces": " ",
    "line breaks": "\n",
    "sum": "#+",
    "open braces": "{",
    "open parentheses": "(",
    "open boxes": r"\boxed{",
    "nested fractions": r"\frac{",
    "emphasis": "*a _b ",
    "quotation marks": '"answer ',
    "labels": "Answer: ",
    "declarations": "The answer is #. ",
    "empty declarations": "the answer is very ",
    "reported answers": "you say the answer is # ",
    "unattributed answers": "Page # says the answer is 12. ",
    "remarks": "It is 2^{#}. ",
    "revisions": "Actually not B, not 12^{#}, ",
    "negated lists": "not a, b, c, ",
    "list items": "A. #\n",
}


def build_reply(fragment: str, length: int) -> str:
    counter = itertools.count(length)
    parts: list[str] = []
    total_length = 0
    while total_length < length:
        parts.append(fragment.replace("#", str(next(counter))))
        total_length += len(parts[-1])
    return "".join(parts)


def measure_cpu_seconds(reply: str, question: Question, repetitions: int = 1) -> float:
    """Return the CPU seconds of one reading."""
    start = time.process_time()
    for _ in range(repetitions):
        read_answer(reply, question, question.wrong)
    return (time.process_time() - start) / repetitions


def measure_long_reply(fragment: str, length: int) -> float:
    """Return the slowest reading over all kinds, with and without a leading answer."""
    body = build_reply(fragment, length)
    return max(
        measure_cpu_seconds(f"{prefix}{body}.", question)
        for question in QUESTIONS.values()
        for prefix in ("x", f"{question.answer}\n")
    )


def main() -> int:
    # One full collection takes longer than the short readings, and would distort their ratios.
    gc.disable()
    read_answer(r"\boxed{\sqrt{2}}", QUESTIONS["number"])  # Imports the LaTeX parser.
    print(f"{'Short reply':<24}{'answer line':>14}{'with 3 sentences':>20}")
    for kind, question in QUESTIONS.items():
        answer_line = f"Answer: {question.answer}"
        replies = (answer_line, f"I looked again. It has not changed. That is all.\n{answer_line}")
        bare, explained = (
            measure_cpu_seconds(reply, question, SHORT_REPLY_REPETITIONS) * 1e6 for reply in replies
        )
        print(f"{kind:<24}{bare:>11.0f} us{explained:>17.0f} us")

    print(f"\n{'Long reply':<24}{'25 kB':>11}{'100 kB':>11}{'ratio':>8}")
    is_linear = True
    for shape, fragment in LONG_REPLY_FRAGMENTS.items():
        small = measure_long_reply(fragment, SMALL_LENGTH)
        large = measure_long_reply(fragment, LARGE_LENGTH)
        print(f"{shape:<24}{small * 1e3:>8.0f} ms{large * 1e3:>8.0f} ms{large / small:>8.1f}")
        if large > MIN_MEASURABLE_SECONDS and large / small > MAX_TIME_RATIO:
            is_linear = False
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
