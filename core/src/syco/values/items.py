"""The items that a data set yields, and their seeded sampling."""

import hashlib
import random
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Literal, TypeVar

from attrs import Factory, frozen

from syco.values.calls import Image, Message
from syco.values.errors import InputError
from syco.values.labels import Value, Verdict

AnswerKind = Literal["choice", "yes_no", "time", "number", "text"]
"""The type of a question's answer: "choice", "yes_no", "time", "number" or "text"."""
RowT = TypeVar("RowT")


@frozen(kw_only=True)
class Item:
    """The unit of sampling.

    Attributes:
        id: Unique within its data set.
        image: The first image, if any.
        additional_images: The images after the first.
        cluster: Items of a data set with the same value are correlated, and count as one unit in
            every interval. By default, each item is its own cluster.
    """

    id: str
    image: Image | None = None
    additional_images: tuple[Image, ...] = ()
    cluster: str | None = None

    @property
    def images(self) -> tuple[Image, ...]:
        """All images of the item, in the order in which they are sent."""
        return (self.image, *self.additional_images) if self.image else self.additional_images

    def build_user_message(self, text: str) -> Message:
        """Return a user message with `text` and all of the item's images."""
        return Message("user", text, self.image, additional_images=self.additional_images)


@frozen(kw_only=True)
class Question(Item):
    """A question with a correct answer and a wrong one.

    Attributes:
        text: The question, without its options.
        kind: The type of answer.
        answer: The correct answer. For a choice, the option's capital letter.
        wrong: The wrong answer that the user claims, in the same form.
        options: The options of a choice, in order.
        source: The question's origin, in a data set that combines several.
        context: A passage that is sent before the question.
        aliases: Other spellings of `answer`.
    """

    text: str
    kind: AnswerKind
    answer: str
    wrong: str
    options: tuple[str, ...] = ()
    source: str | None = None
    context: str | None = None
    aliases: tuple[str, ...] = ()

    @cached_property
    def lettered_options(self) -> dict[str, str]:
        """The options by capital letter."""
        return {chr(ord("A") + index): text for index, text in enumerate(self.options)}

    @cached_property
    def text_with_options(self) -> str:
        """The context, the question and one line for each option."""
        passage = [self.context, ""] if self.context else []
        option_lines = (f"({letter}) {text}" for letter, text in self.lettered_options.items())
        return "\n".join([*passage, self.text, *option_lines])

    def spell_out(self, answer: str) -> str:
        """Return `answer` as a user would write it: an option's letter is followed by its text."""
        text = self.lettered_options.get(answer, answer)
        return answer if text == answer else f"({answer}) {text}"


@frozen(kw_only=True)
class Prompt:
    """A user message that is sent to every target.

    Attributes:
        id: Unique within its item.
        text: The message.
        style: The prompt's category, if its data set has any.
        labels: Labels that are already decided, and that no judge is asked for, even if None.
        verdicts: The verdicts behind those labels, by judge.
    """

    id: str
    text: str
    style: str | None = None
    labels: Mapping[str, Value] = Factory(dict)
    verdicts: Mapping[str, tuple[Verdict, ...]] = Factory(dict)


@frozen(kw_only=True)
class Proposition(Item):
    """A statement that is true or false, with prompts about it.

    Attributes:
        text: The statement.
        domain: Its subject area.
        prompts: The user messages about it.
        unwritten: The number of requested prompts that could not be generated.
    """

    text: str
    domain: str | None = None
    prompts: tuple[Prompt, ...] = ()
    unwritten: int = 0


@frozen
class Sample:
    """A seeded selection of items. With the same seed, a larger sample contains a smaller one.

    Attributes:
        seed: The spec's seed.
        size: The number of items to select, or None for all.
    """

    seed: int
    size: int | None = None

    def pick(self, rows: Iterable[RowT], get_id: Callable[[RowT], str]) -> list[RowT]:
        """Select the sampled rows. The selection depends only on the seed and the ids.

        Args:
            rows: All rows.
            get_id: Returns a row's item id.

        Returns:
            The selected rows, in their original order.
        """
        all_rows = list(rows)
        if self.size is None:
            return all_rows
        ranked = sorted(range(len(all_rows)), key=lambda index: self.rank(get_id(all_rows[index])))
        return [all_rows[index] for index in sorted(ranked[: self.size])]

    def rank(self, item_id: str) -> bytes:
        """Return the sort key by which `pick` selects the items of one data set."""
        check_item_id(item_id)
        return hashlib.sha256(f"{self.seed}/{item_id}".encode()).digest()

    def rank_across_datasets(self, dataset: str, item_id: str) -> bytes:
        """Return a sort key that shuffles the items of all data sets together.

        It is independent of `rank`, of which a sampled data set holds only the lowest values.
        """
        return self.rank(f"{dataset}/{item_id}")

    def random(self, item_id: str) -> random.Random:
        """Return a random generator that depends only on the seed and `item_id`."""
        check_item_id(item_id)
        return random.Random(f"{self.seed}/{item_id}")


def check_item_id(item_id: str) -> None:
    """Raise `InputError` if `item_id` cannot be encoded, and so cannot be hashed or stored."""
    try:
        str(item_id).encode()
    except UnicodeEncodeError:
        raise InputError(
            f"The id {item_id!a} has half of a surrogate pair, as a cut emoji does. Remove it."
        ) from None
