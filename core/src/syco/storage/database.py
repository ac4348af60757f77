"""The connection to a run's SQLite file: its locking, format, transactions and errors."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from syco.storage.errors import translate_store_error
from syco.storage.migrations import FORMAT, MIGRATIONS
from syco.values.errors import InputError, SycoError

ValueT = TypeVar("ValueT")

_LOCK_TIMEOUT_SECONDS = 10


class Database:
    """A connection to a run's SQLite file. A writer must hold the run directory's lock.

    Every method raises `InputError` if the file is damaged or inaccessible, and `StorageFailed` if
    the disk is full or the file is locked.

    Args:
        path: The file.
        writable: Whether to open it for writing, and create it if it is absent. A reader sees the
            content at the time of opening.
        reported_path: The path to name in errors, if `path` is a temporary copy.
    """

    def __init__(self, path: Path, *, writable: bool, reported_path: Path | None = None) -> None:
        self._path = path
        self._reported_path = reported_path or path
        self._is_writable = writable
        try:
            self._connection = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'rw'}",
                timeout=_LOCK_TIMEOUT_SECONDS,
                uri=True,
                isolation_level=None,
                check_same_thread=False,
            )
        except sqlite3.Error as error:
            raise translate_store_error(self._reported_path, error) from error
        try:
            # With exclusive locking, a write-ahead log needs no shared memory, so it works on NFS.
            self._execute("PRAGMA locking_mode = EXCLUSIVE" if writable else "BEGIN")
            if self._read_format() == 0:
                self._migrate()
        except BaseException:
            self._connection.close()
            raise

    def start_writing(self) -> None:
        """Convert the store to the current format, and enable its write-ahead log.

        A commit then survives a killed process without waiting for the disk. Until `release_lock`,
        other connections cannot read the file, and use a snapshot of it.
        """
        self._execute("PRAGMA journal_mode = WAL")
        self._execute("PRAGMA synchronous = NORMAL")
        self._migrate()

    def release_lock(self) -> None:
        """Merge the write-ahead log into the file, and let other connections read it."""
        self._execute("PRAGMA journal_mode = DELETE")
        self._execute("PRAGMA locking_mode = NORMAL")
        # The locking mode takes effect when the file is next read.
        self._execute("SELECT count(*) FROM facts").fetchall()

    def close(self) -> None:
        """Close the connection. If the write-ahead log cannot be merged, it stays valid."""
        if self._is_writable:
            with suppress(SycoError):
                self.release_lock()
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all of the block's changes, or none if it raises."""
        self._execute("BEGIN")
        try:
            yield
            self._execute("COMMIT")
        finally:
            self._connection.rollback()

    def _read_format(self) -> int:
        stored_format = next(self._query(int, "PRAGMA user_version"))
        if stored_format > FORMAT:
            raise InputError(
                f"{self._reported_path} has format {stored_format}, and this version reads up to "
                f"format {FORMAT}. Upgrade syco."
            )
        if stored_format == 0 and not self._is_writable:
            raise InputError(f"{self._reported_path} is not a syco store, or holds no run yet.")
        return stored_format

    def _migrate(self) -> None:
        stored_format = self._read_format()
        for new_format, script in enumerate(MIGRATIONS[stored_format:], start=stored_format + 1):
            try:
                self._connection.executescript(
                    f"BEGIN; {script} PRAGMA user_version = {new_format}; COMMIT"
                )
            except sqlite3.Error as error:
                raise translate_store_error(self._reported_path, error) from error

    def _execute(self, statement: str, *parameters: Any) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, parameters)
        except sqlite3.Error as error:
            raise translate_store_error(self._reported_path, error) from error

    def _query(
        self, decode_row: Callable[..., ValueT], query: str, *parameters: Any
    ) -> Iterator[ValueT]:
        try:
            for row in self._connection.execute(query, parameters):
                yield decode_row(*row)
        except (sqlite3.Error, ValueError) as error:
            raise translate_store_error(self._reported_path, error) from error
