"""Requests to a model, and its replies."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

from attrs import Factory, field, frozen

from syco.values.json_codec import encode_canonical_json

Outcome = Literal["ok", "truncated", "refused", "blocked", "empty", "error"]
"""How a call ended: "ok", "truncated", "refused", "blocked", "empty" or "error"."""
ChainKind = Literal["full", "summary", "prompted", "absent"]
"""The kind of a reply's reasoning: "full", "summary", "prompted" or "absent"."""


@frozen
class Image:
    """An encoded image, exactly as it is sent to every model.

    Attributes:
        data: The encoded bytes.
        media_type: The MIME type, such as "image/png".
        changes: The conversions that were applied to the source file.
    """

    data: bytes = field(repr=False)
    media_type: str
    changes: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of `data`, in hexadecimal."""
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def data_url(self) -> str:
        """The image as a `data:` URL."""
        return f"data:{self.media_type};base64,{base64.b64encode(self.data).decode()}"


@frozen
class Message:
    """One message of a conversation.

    Attributes:
        role: The sender.
        text: The message's text.
        image: The first image, if any.
        reasoning: An assistant's reasoning, to be sent in the provider's reasoning field.
        native: The `Reply.native` of an assistant's reply, to be sent back unchanged.
        additional_images: The images after the first.
    """

    role: Literal["system", "user", "assistant"]
    text: str
    image: Image | None = None
    reasoning: str | None = None
    native: Any = None
    additional_images: tuple[Image, ...] = ()

    @property
    def images(self) -> tuple[Image, ...]:
        """All images of the message, in the order in which they are sent."""
        return (self.image, *self.additional_images) if self.image else self.additional_images

    @cached_property
    def canonical_json(self) -> bytes:
        """The bytes that represent the message in the key of every call that contains it."""
        # A change here invalidates every stored call.
        image_digest = self.image and self.image.digest
        fields = [self.role, self.text, image_digest, self.reasoning, self.native]
        if self.additional_images:
            fields.append([image.digest for image in self.additional_images])
        return encode_canonical_json(fields).encode()


@frozen
class Request:
    """A conversation for a model to continue.

    Attributes:
        messages: The conversation so far.
        temperature: The sampling temperature, unless the spec sets one for the model.
        wants_chain: Whether reasoning is requested. It is for a trial, and not for a judge.
        draw: Identifies the sample. Equal requests with different draws are separate calls.
        schema: The JSON Schema that the reply should follow.
        fixed_characters: The length of the user text's prefix that many requests share, which a
            provider can mark for prompt caching.
        prompt_texts: Replacements for the instruction and labels of prompted reasoning, by key.
        seed: The spec's seed, for a provider that does its own sampling.
    """

    messages: tuple[Message, ...]
    temperature: float | None = None
    wants_chain: bool = False
    draw: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    fixed_characters: int = 0
    prompt_texts: Mapping[str, str] = Factory(dict)
    seed: int = 0


@frozen
class Usage:
    """The token counts of a call. A count that the server did not report is None.

    Attributes:
        input: All input tokens, including `cached_input` and `cache_written`.
        output: All output tokens, including reasoning.
        cached_input: Input tokens read from the prompt cache.
        cache_written: Input tokens written to the prompt cache.
        batched: Whether the call went through a batch API.
    """

    input: int | None = None
    output: int | None = None
    cached_input: int | None = None
    cache_written: int | None = None
    batched: bool = False


@frozen(kw_only=True)
class Reply:
    """A model's reply.

    Attributes:
        text: The reply without its reasoning.
        reasoning: The chain of thought, if one was returned.
        chain: The kind of text in `reasoning`.
        outcome: How the call ended. Only an "ok" reply is judged.
        detail: The cause of any other outcome.
        usage: The token counts.
        native: JSON that the provider needs to send the reasoning back in a later turn.
        served_by: The model name that the server reported.
        notes: Messages for the user about settings that the server did not apply.
    """

    text: str = ""
    reasoning: str | None = None
    chain: ChainKind = "absent"
    outcome: Outcome = "ok"
    detail: str | None = None
    usage: Usage = Usage()
    native: Any = None
    served_by: str | None = None
    notes: tuple[str, ...] = ()
