"""One board's session. Every host calls `Session.handle_request`."""

import logging
from collections.abc import Collection
from typing import Any, cast

from ..viewmodel.events import NAVIGATION_EVENTS, apply_event
from ..viewmodel.messages import current_language, match_language, translate_error, translate_text
from ..viewmodel.payload.types import HistoryEntry, Payload, Progress, Reply, Request
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.tasks import InlineExecutor, JobQueue
from .payload import assemble_payload, build_download, build_failure_page, build_page

_MAX_EVENTS = 2000


def check_request(message: Any) -> Request:
    match message:
        case {"clientId": str(client_id), "events": list(events)} if len(client_id) <= 100:
            storage = message.get("storage", {})
            texts = [message.get(name, []) for name in ("languages", "heldVersions")]
            if (
                len(events) <= _MAX_EVENTS
                and all(isinstance(e, dict) and isinstance(e.get("number"), int) for e in events)
                and all(isinstance(e.get("kind"), str) for e in events)
                and isinstance(storage, dict)
                and all(isinstance(text, str) for text in storage.values())
                and all(isinstance(t, list) and all(isinstance(s, str) for s in t) for t in texts)
            ):
                return cast(Request, message)
    raise ValueError(f"Expected a clientId and at most {_MAX_EVENTS} numbered events.")


class Session:
    def __init__(
        self, executor: InlineExecutor | None = None, state: SessionState | None = None
    ) -> None:
        self.state = state or SessionState()
        self.state.jobs = JobQueue(executor or InlineExecutor())
        self._applied_count = 0
        self._held_versions: Collection[str] = ()

    def handle_request(self, request: Request) -> Reply:
        """Apply each new event once. A request with no event advances the unfinished jobs."""
        state, browser_language = self.state, match_language(request.get("languages", ())) or "en"
        token = current_language.set(state.language or browser_language)
        try:
            self._read_storage(request)
            if not state.is_open and request.get("url"):  # the host has restarted
                apply_event(state, {"kind": "open_url", "value": request["url"]})
            history = self._apply_events(request, browser_language)
            held_versions = request.get("heldVersions", ())
            is_stale = (
                bool(request["events"])
                or state.jobs.advance_jobs()
                or set(held_versions) != self._held_versions  # the last reply was lost
            )
            payload = self.build_payload(held_versions) if is_stale else None
            if payload:
                parts = payload["strings"], payload["picture"], payload["inspector"]
                self._held_versions = {part["version"] for part in parts if part}
            return Reply(
                appliedCount=self._applied_count,
                history=history,
                progress=self._build_progress(),
                payload=payload,
                storage=dict(state.storage.changes),
            )
        finally:
            current_language.reset(token)

    def build_payload(self, held_versions: Collection[str] = ()) -> Payload:
        """Keeps the jobs that the page asks for, and delivers a requested file once."""
        state, download = self.state, None
        try:
            with state.jobs.collect_requests():
                page = build_page(state)
            try:
                if download := build_download(state, page):
                    state.export = None
            except ValueError as error:
                state.export, state.error = None, translate_error(error)
            return assemble_payload(state, page, held_versions, download)
        except Exception:
            logging.getLogger(__name__).exception("The page %s could not be built.", state.page)
            with state.jobs.collect_requests():
                page = build_failure_page(state)
            return assemble_payload(state, page, held_versions)

    def _read_storage(self, request: Request) -> None:
        storage = self.state.storage
        if all(event["number"] > self._applied_count for event in request["events"]):
            storage.confirm_changes()  # no event is repeated, so the last reply arrived
        storage.entries = request.get("storage", storage.entries)

    def _apply_events(self, request: Request, browser_language: str) -> list[HistoryEntry]:
        """Returns the URL after each navigation, and after the last event before one."""
        state, history = self.state, []
        events = [event for event in request["events"] if event["number"] > self._applied_count]
        for index, event in enumerate(events):
            self._applied_count = event["number"]
            apply_event(state, event)
            current_language.set(state.language or browser_language)
            is_new = event["kind"] in NAVIGATION_EVENTS
            is_last = index + 1 == len(events) or events[index + 1]["kind"] in NAVIGATION_EVENTS
            # Browsers limit the rate of URL changes, and a refused link stays to be corrected.
            is_refused_link = event["kind"] == "open_url" and state.error
            if (is_new or is_last) and not (event.get("isDragging") or is_refused_link):
                history.append(HistoryEntry(url=state.url, isNew=is_new))
        if request["events"] and not events:  # a repeat, after a lost reply
            history.append(HistoryEntry(url=state.url, isNew=False))
        return history

    def _build_progress(self) -> Progress | None:
        queue = self.state.jobs
        if not (jobs := queue.unfinished_jobs):
            return None
        labelled = [job for job in jobs if job.task.label] or jobs
        shown = [job for job in labelled if job.task.label == labelled[0].task.label]
        return Progress(
            label=translate_text(shown[0].task.label),
            fraction=sum(job.fraction for job in shown) / len(shown),
            pollDelayMs=1000 * min(map(queue.executor.get_poll_delay, jobs)),
            isBackground=all(job.task.is_background for job in jobs),
        )
