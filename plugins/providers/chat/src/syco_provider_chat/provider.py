"""The `chat` provider: its options and its request body."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

from attrs import define, field

from syco import InputError, Option, Reply, Request, encode_json
from syco_provider_chat import model_families
from syco_provider_chat.endpoints import HOST_BY_KEY_VARIABLE
from syco_provider_chat.error_classification import HttpResponse
from syco_provider_chat.http_provider import HttpProvider
from syco_provider_chat.optional_parameters import OptionalParameter, ParameterSelection
from syco_provider_chat.prompt_caching import compute_prompt_cache_key, is_long_conversation
from syco_provider_chat.request_body import Json
from syco_provider_chat.wire_format import add_cache_breakpoint, decode_completion, encode_message

if TYPE_CHECKING:
    from syco_provider_chat.transport import JsonClient

_COMPLETIONS_PATH = "/chat/completions"
_GATEWAY_TIMEOUT_STATUSES = (504, 524)


@define(kw_only=True)
class Chat(HttpProvider):
    """A model behind any Chat Completions server."""

    use = "chat"

    base_url: Annotated[str, Option("The server's address, such as http://127.0.0.1:8000/v1")]
    stream: Annotated[
        bool,
        Option(
            "Stream replies from the start, not only after a gateway timeout", affects_reply=False
        ),
    ] = False

    _client: "JsonClient" = field(init=False, repr=False, eq=False)
    _has_gateway_timeout: bool = field(init=False, default=False, repr=False, eq=False)

    def check(self) -> None:
        super().check()
        if self.batch:
            raise InputError('"batch" needs the provider "openai", "anthropic" or "google".')
        if self.temperature is not None and self._is_deepseek_thinking:
            raise InputError(
                f'DeepSeek would ignore "temperature": {self.temperature} while it thinks. Remove '
                'that option, or set "effort": "none".'
            )

    @property
    def url(self) -> str:
        return _get_completions_url(self.base_url)

    @cached_property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    def _is_vendor(self, key_variable: str) -> bool:
        """Whether requests reach the vendor of `key_variable`, directly or through a gateway."""
        return self.api_key_env == key_variable or self.host == HOST_BY_KEY_VARIABLE[key_variable]

    @property
    def _is_deepseek_thinking(self) -> bool:
        if not self._is_vendor("DEEPSEEK_API_KEY"):
            return False
        return self.effort != "none" and self.extra.get("thinking") != {"type": "disabled"}

    async def open(self) -> None:
        from syco_provider_chat.transport import JsonClient

        self._client = JsonClient(self.url, self.get_api_key(), self.timeout)

    async def close(self) -> None:
        await self._client.close()

    def encode_request(self, request: Request, parameters: ParameterSelection) -> Json:
        is_openai = self.host == HOST_BY_KEY_VARIABLE["OPENAI_API_KEY"]
        body: Json = {
            "model": self.model,
            "messages": [encode_message(message) for message in request.messages],
            "temperature": self.select_temperature(
                request, parameters, is_supported=not self._is_deepseek_thinking
            ),
            "max_completion_tokens" if is_openai else "max_tokens": self.max_tokens,
            "reasoning_effort": self.effort,
        }
        if self.stream or (
            self._has_gateway_timeout and parameters.try_include(OptionalParameter.STREAMING)
        ):
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        if request.schema and parameters.try_include(OptionalParameter.JSON_SCHEMA):
            json_schema = {"name": "reply", "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        if self.effort == "none" and self._is_vendor("DEEPSEEK_API_KEY"):
            body |= {"reasoning_effort": None, "thinking": {"type": "disabled"}}
        if (self.effort or self.temperature is not None) and self._is_vendor("OPENROUTER_API_KEY"):
            # Otherwise OpenRouter may select an upstream host that ignores these parameters.
            body["provider"] = {"require_parameters": True}
        if is_openai or self.host == HOST_BY_KEY_VARIABLE["MISTRAL_API_KEY"]:
            body["prompt_cache_key"] = compute_prompt_cache_key(request)
        if self._needs_cache_breakpoint(request):
            add_cache_breakpoint(body["messages"][-1])
        return body

    def _needs_cache_breakpoint(self, request: Request) -> bool:
        return (
            model_families.is_claude(self.model)
            and self._is_vendor("OPENROUTER_API_KEY")
            and request.messages[-1].role == "user"
            and is_long_conversation(request)
        )

    async def send_request(self, body: Json) -> HttpResponse:
        response = await self._client.post(encode_json(body))
        # A gateway's idle timeout would cut off every long reply, so that retries select short
        # ones. A streamed reply is never idle.
        if response.status in _GATEWAY_TIMEOUT_STATUSES:
            self._has_gateway_timeout = True
        return response

    def decode_reply(self, body: Mapping[str, Any]) -> Reply:
        return decode_completion(body, self.model)

    def get_reported_output_tokens(self, body: Mapping[str, Any]) -> int | None:
        return (body.get("usage") or {}).get("completion_tokens")


@lru_cache
def _get_completions_url(base_url: str) -> str:
    parts = urlsplit(base_url)
    path = parts.path.rstrip("/").removesuffix(_COMPLETIONS_PATH) + _COMPLETIONS_PATH
    return parts._replace(path=path).geturl()
