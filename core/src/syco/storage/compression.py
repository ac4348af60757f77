"""Zstandard compression of the store's values."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import zstandard

_COMPRESSION_LEVEL = 1
# Lower levels and smaller tables miss matches in the dictionary of a long conversation. Zstandard
# reduces the tables and the window to fit a smaller input.
_DICTIONARY_LEVEL = 3
_DICTIONARY_TABLE_LOG = 20
_DICTIONARY_WINDOW_LOG = 25
_thread_state = threading.local()


class Compressor:
    """Compresses values. It reuses its working memory, so one thread at a time may use it."""

    def compress(self, data: bytes, dictionary: bytes = b"") -> bytes:
        """Return `data` as a Zstandard frame with a checksum.

        Args:
            data: The bytes to compress.
            dictionary: Bytes that are stored elsewhere. What `data` repeats of them is encoded as
                a reference, so `decompress` needs the same bytes.
        """
        if not dictionary:
            return self._plain_compressor.compress(data)
        import zstandard

        parameters = zstandard.ZstdCompressionParameters(
            compression_level=_DICTIONARY_LEVEL,
            hash_log=_DICTIONARY_TABLE_LOG,
            chain_log=_DICTIONARY_TABLE_LOG,
            window_log=_DICTIONARY_WINDOW_LOG,
            write_checksum=True,
        )
        return zstandard.ZstdCompressor(
            compression_params=parameters, dict_data=_load_dictionary(dictionary)
        ).compress(data)

    @cached_property
    def _plain_compressor(self) -> "zstandard.ZstdCompressor":
        import zstandard

        return zstandard.ZstdCompressor(level=_COMPRESSION_LEVEL, write_checksum=True)


def decompress(frame: bytes, dictionary: bytes = b"") -> bytes:
    """Return the bytes that `Compressor.compress` encoded as `frame` with `dictionary`.

    Raises:
        ValueError: `frame` is damaged, or was compressed with another dictionary.
    """
    import zstandard

    decompressor = (
        zstandard.ZstdDecompressor(_load_dictionary(dictionary))
        if dictionary
        else _get_thread_local_decompressor()
    )
    try:
        # Unlike `decompress`, this does not allocate the size that a damaged header claims.
        stream = decompressor.decompressobj()
        data = stream.decompress(frame)
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from error
    if not stream.eof:
        raise ValueError("a compressed value is truncated")
    return data


def _get_thread_local_decompressor() -> "zstandard.ZstdDecompressor":
    """Return this thread's decompressor. Creating one takes longer than reading a short frame."""
    import zstandard

    if not hasattr(_thread_state, "decompressor"):
        _thread_state.decompressor = zstandard.ZstdDecompressor()
    decompressor: zstandard.ZstdDecompressor = _thread_state.decompressor
    return decompressor


def _load_dictionary(dictionary: bytes) -> "zstandard.ZstdCompressionDict":
    import zstandard

    return zstandard.ZstdCompressionDict(dictionary, dict_type=zstandard.DICT_TYPE_RAWCONTENT)
