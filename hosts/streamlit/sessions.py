"""The server's sessions, one for each browser tab."""

import threading
import time
from dataclasses import dataclass, field
from typing import Any

from ...pages.session import Session, check_request
from ...viewmodel.payload.types import Reply
from .workers import WorkerExecutor

MAX_SESSIONS = 1000  # an evicted tab restores itself from its URL, and loses only Undo
MAX_SESSIONS_WITH_RESULTS = 100
RESULT_TIMEOUT_SECONDS = 600


@dataclass
class _Entry:
    session: Session
    lock: threading.Lock = field(default_factory=threading.Lock)
    last_request_time: float = 0.0


class SessionStore:
    def __init__(self, executor: WorkerExecutor) -> None:
        self.executor = executor
        self._entries: dict[str, _Entry] = {}  # from the least recently used
        self._entries_with_results: dict[str, _Entry] = {}
        self._lock = threading.Lock()

    def handle_request(self, message: Any) -> Reply:
        """Raises ValueError if `message` is not a request."""
        request = check_request(message)
        client_id = request["clientId"]
        with self._lock:
            entry = self._entries.pop(client_id, None) or _Entry(Session(self.executor))
            entry.last_request_time = time.monotonic()
            self._entries_with_results.pop(client_id, None)
            self._entries[client_id] = self._entries_with_results[client_id] = entry
            self._evict_entries()
        with entry.lock:
            return entry.session.handle_request(request)

    def _evict_entries(self) -> None:
        entries, expiry_time = self._entries_with_results, time.monotonic() - RESULT_TIMEOUT_SECONDS
        for client_id, entry in list(entries.items()):
            if len(entries) <= MAX_SESSIONS_WITH_RESULTS and entry.last_request_time > expiry_time:
                break
            with entries.pop(client_id).lock:
                entry.session.state.jobs.drop_all_jobs()
        if len(self._entries) > MAX_SESSIONS:
            del self._entries[next(iter(self._entries))]


store = SessionStore(WorkerExecutor())
