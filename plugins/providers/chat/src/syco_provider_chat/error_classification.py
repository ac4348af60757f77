"""Classification of an HTTP response as a reply or a transient, per-prompt or run-wide error."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, NoReturn

from attrs import evolve

from syco import CallFailed, PromptTooLong, Reply, RunStopped, Throttled, TryAgain, decode_json
from syco_provider_chat.streaming import join_stream

_CONTENT_FILTER = re.compile(
    r"content[_ ]?(filter|policy|management)|ResponsibleAIPolicy|moderation|flagged|bio_policy"
    r"|invalid_prompt",
    re.I,
)
_QUOTA_EXHAUSTED = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit_balance_exhausted"
    r"|(spend|usage)_limit_(exceeded|reached)|billing_hard_limit"
    r"|credit balance is too low|specified (workspace )?API usage limits|all available credits"
    r'|"quotaId": "[^"]*PerDay',
    re.I,
)
_PROMPT_TOO_LONG = re.compile(
    r"context_length_exceeded|maximum context length|prompt is too long"
    r"|exceeds the available context size|input.{0,30} is too large to process"
    r"|exceeds the (context window|maximum number of tokens)",
    re.I,
)
_INVALID_PROMPT = re.compile(
    r"invalid_image|image_too_(large|small)|image_parse_error|failed to (load|decode) image"
    rf"|cannot identify image|{_PROMPT_TOO_LONG.pattern}",
    re.I,
)
_INVALID_PARAMETER = re.compile(
    r"(unsupported|unknown|unrecognized)[_ ](param|request argument)|extra inputs are not permitted"
    r"|schema conversion failed|failed to parse grammar",
    re.I,
)
_INVALID_SETTING = re.compile(
    r"\btemperature\b|effort\b|thinking.?(level|budget|type)|budget_tokens|support thinking"
    r"|max_(completion_|output_)?tokens\W.{0,40}(maximum|minimum|too large|range)"
    r"|anthropic.version",
    re.I,
)

_CHECK_KEY = 'Check the API key and "api_key_env".'
_CHECK_BASE_URL = 'Check "base_url", which usually ends in /v1.'
# Errors that every similar request gets too, whatever their status: some servers send 500.
_ADVICE_BY_ERROR_PATTERN = {
    r"API_KEY_INVALID|API key (not valid|expired)|Incorrect API key": _CHECK_KEY,
    r"(image|vision|multi-?modal)( inputs?|s)? (is |are )?(not |un)supported"
    r"|(not|n't|that) support (image|vision|multi-?modal)(s|\s+inputs?| content|\W*$|\W*\")"
    r"|missing data required for image input|not a multi-?modal model|at most 0 image"
    r"|image_url is only supported|(content part type|unknown variant)\W+image_url": (
        "The model does not accept images. Serve a vision model (llama.cpp needs --mmproj), or use "
        "a data set without images."
    ),
    r"roles must alternate|system role.{0,5} not supported|system message must be at the beginning"
    r"|jinja|chat[_ ]template\b": (
        "The server's chat template cannot render the conversation. Check the template and "
        '"system".'
    ),
    r"requires more system memory|(unable to|failed to) load model|error loading model": (
        "The server cannot load the model. Check the server's log."
    ),
    r"model_not_found|model not exist|not a valid model|invalid[_ ]model\b|model_decommissioned"
    r"|model identifier is invalid": 'Check "model".',
    r"location is not supported|unsupported_country": "The vendor does not serve this region.",
}
_ADVICE_BY_STATUS = {
    401: _CHECK_KEY,
    403: _CHECK_KEY,
    404: 'Check "model", and "base_url", which usually ends in /v1.',
    407: "The proxy needs a login: set it as http://USER:PASSWORD@HOST:PORT.",
    410: 'Check "model", which may be retired.',
}
_CONTENT_FILTER_STATUSES = (200, 400, 403, 422, 451)
_PROMPT_REJECTION_STATUSES = (400, 413, 422, 451)
_THROTTLING_STATUSES = (402, 429)
# Besides 5xx. A 200 is classified only if its body is not a complete reply.
_TRANSIENT_STATUSES = (200, *_THROTTLING_STATUSES, 408, 409, 423, 424, 425, 498, 499)
_RETRY_DELAY = re.compile(r'"retryDelay": "([\d.]{1,12})s"')
_MAX_MESSAGE_CHARACTERS = 300


class HttpResponse(NamedTuple):
    """An HTTP response, with the API key that error messages must not repeat."""

    status: int
    headers: Mapping[str, str]
    text: str
    api_key: str | None


def redact_key(text: str, api_key: str | None) -> str:
    """Return `text` with every occurrence of `api_key` replaced by "[key]"."""
    return text.replace(api_key, "[key]") if api_key else text


def classify_response(response: HttpResponse, decode_reply: Callable[[Any], Reply]) -> Reply:
    """Return the reply in `response`, or raise its error.

    Args:
        response: The server's response.
        decode_reply: Converts the JSON body of a successful response.

    Returns:
        The reply. Its outcome is "blocked" if a content filter rejected the prompt.

    Raises:
        TryAgain: The error is transient.
        CallFailed: The server rejects the request's prompt or one of its parameters.
        RunStopped: The error affects the whole run.
    """
    try:
        is_stream = "text/event-stream" in response.headers.get("Content-Type", "")
        body = join_stream(response.text) if is_stream else decode_json(response.text)
        error = _find_error(body)
        if response.status == 200 and not error:
            reply = decode_reply(body)
            if reply.detail:
                return evolve(reply, detail=redact_key(reply.detail, response.api_key))
            return reply
    except (ValueError, LookupError, TypeError, AttributeError):
        error = None
    return _classify_error(response, error)


def raise_response_error(response: HttpResponse) -> NoReturn:
    """Raise the error of a failed request that was not for a reply, such as a file upload."""
    raise CallFailed(classify_response(response, lambda _: Reply()).detail)


def is_setting_error(error_message: str) -> bool:
    """Return whether a rejection is caused by a request parameter rather than by the prompt."""
    if _INVALID_PROMPT.search(error_message):
        return False
    return bool(_INVALID_PARAMETER.search(error_message) or _INVALID_SETTING.search(error_message))


def _find_error(body: Any) -> Any:
    choices = body.get("choices") or ()
    return body.get("error") or next((choice.get("error") for choice in choices), None)


def _classify_error(response: HttpResponse, error: Any) -> Reply:
    status = _get_effective_status(response, error)
    message = f"HTTP {status}: {_format_error(response, error)}"
    # A 200 without an error field may hold the model's own text, which must not be matched.
    error_text = json.dumps(error) if error or status == 200 else response.text
    retry_delay = _get_retry_delay(response.headers, error_text)

    if status in _CONTENT_FILTER_STATUSES and _CONTENT_FILTER.search(error_text):
        return Reply(outcome="blocked", detail=message)
    if _QUOTA_EXHAUSTED.search(error_text) or (status == 402 and retry_delay is None):
        raise RunStopped(f"the quota or credit is exhausted. {message}")
    if 300 <= status < 400:
        raise RunStopped(
            f'HTTP {status}: redirects are not followed. Set "base_url" to the final address.'
        )
    if advice := _find_advice(status, error_text):
        raise RunStopped(f"{message}\n{advice}")

    is_transient = status >= 500 or status in _TRANSIENT_STATUSES
    is_rejection = status in _PROMPT_REJECTION_STATUSES or (
        status in (200, 500)
        and bool(_INVALID_PROMPT.search(error_text) or _INVALID_PARAMETER.search(error_text))
    )
    should_retry = response.headers.get("x-should-retry")
    if should_retry == "true" or (is_transient and not is_rejection and should_retry != "false"):
        error_type = Throttled if status in _THROTTLING_STATUSES else TryAgain
        raise error_type(message, retry_delay)
    if is_rejection:
        is_too_long = status == 413 or _PROMPT_TOO_LONG.search(error_text)
        raise (PromptTooLong if is_too_long else CallFailed)(message)
    advice = "The server says not to retry." if is_transient else _CHECK_BASE_URL
    raise RunStopped(f"{message}\n{advice}")


def _get_effective_status(response: HttpResponse, error: Any) -> int:
    """OpenRouter and streaming servers report an error's status in the body of a 200."""
    code = error.get("code") if isinstance(error, dict) else None
    if response.status == 200 and isinstance(code, int) and 400 <= code < 600:
        return code
    return response.status


def _format_error(response: HttpResponse, error: Any) -> str:
    fields = error if isinstance(error, dict) else {}
    text = str(fields.get("message") or error or response.text)
    if isinstance(parameter := fields.get("param"), str) and parameter not in text:
        text = f"{parameter}: {text}"
    single_line = " ".join(redact_key(text, response.api_key).split())
    return single_line[:_MAX_MESSAGE_CHARACTERS] or "no body"


def _find_advice(status: int, error_text: str) -> str | None:
    # 429 and 502 to 599 report load or a restart, which passes whatever their text says.
    if status != 429 and status < 502:
        for pattern, advice in _ADVICE_BY_ERROR_PATTERN.items():
            if re.search(pattern, error_text, re.I):
                return advice
    return _ADVICE_BY_STATUS.get(status)


def _get_retry_delay(headers: Mapping[str, str], error_text: str) -> float | None:
    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * seconds_per_unit):
                return seconds
    with suppress(ValueError):
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    with suppress(ValueError):
        if match := _RETRY_DELAY.search(error_text):
            return float(match[1])
    return None
