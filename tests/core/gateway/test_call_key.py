import hashlib
import json

from hypothesis import given
from hypothesis import strategies as st

from syco import Image, Message, Request
from syco.gateway.call_key import compute_call_key

TEXTS = st.text(st.characters(), max_size=8)
OBJECTS = st.none() | st.dictionaries(TEXTS, TEXTS | st.integers(), max_size=3)
IMAGES = st.builds(Image, st.binary(max_size=2), st.just("image/png"))
MESSAGES = st.builds(
    Message,
    st.sampled_from(["user", "assistant"]),
    TEXTS,
    st.none() | IMAGES,
    st.none() | TEXTS,
    OBJECTS,
    st.lists(IMAGES, max_size=2).map(tuple),
)
REQUESTS = st.builds(
    Request,
    st.lists(MESSAGES, max_size=3).map(tuple),
    st.none() | st.floats(0, 2),
    st.booleans(),
    st.lists(TEXTS, max_size=3).map(tuple),
    OBJECTS,
)


@given(TEXTS, REQUESTS)
def test_the_key_is_the_hash_of_the_json_that_stored_runs_used(identity, request):
    messages = [
        [message.role, message.text, message.image and message.image.digest]
        + [message.reasoning, message.native]
        + [[image.digest for image in message.additional_images]] * bool(message.additional_images)
        for message in request.messages
    ]
    settings = [request.temperature, request.wants_chain, request.schema]
    text = json.dumps([identity, request.draw, messages, settings], sort_keys=True)
    assert compute_call_key(identity, request) == hashlib.sha256(text.encode()).digest()
