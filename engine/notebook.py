"""The live board as a notebook widget. It needs the `notebook` extra."""

from collections.abc import Iterable
from typing import Any

from ..hosts.plotly_script import PLOTLY_PATH
from ..pages.session import Session, check_request
from ..viewmodel.exports.static_preview import build_static_preview
from ..viewmodel.payload.codec import encode_message
from ..viewmodel.results.own_run import OwnAlgorithm, create_recorder, find_yield, measure_own_run
from ..viewmodel.results.program_run import measure_own_recording
from ..viewmodel.state.session_state import SessionState
from .analysis.programs.recordings import UpdateRecording
from .model.mdp import validate_problem
from .runner import Run
from .validation import check_type
from .worlds.presets import ASSETS
from .worlds.world import World

try:
    import anywidget
    import traitlets
    from IPython.display import DisplayHandle, display
except ModuleNotFoundError as error:
    error.add_note("Playground needs anywidget: install gridsweep with its `notebook` extra.")
    raise

# The bundle's default export is Streamlit's, so this module loads it, once for all widgets.
_LOADER = """
export default {
  async render({ model, el }) {
    const [modules, text] = [(globalThis.gridsweepModules ??= new Map()), model.get("_bundle")];
    if (!modules.has(text)) {
      modules.set(text, import(URL.createObjectURL(new Blob([text], { type: "text/javascript" }))));
    }
    return (await modules.get(text)).mountWidget(model, el);
  },
};
"""


class Playground(anywidget.AnyWidget):
    """The app in a notebook. `gamma` defaults to the world's own.

    `values` is played beside the exact optimum. It is a generator of V or Q tables, its `Run`, a
    function `(mdp, gamma)` that returns such a generator and is called again after each edit, or
    the `.recording` of a `RecordUpdates` environment.
    """

    _esm = _LOADER
    _bundle = traitlets.Unicode((ASSETS / "board.js").read_text("utf-8")).tag(sync=True)
    _static_preview = traitlets.Unicode().tag(sync=True)  # what a view shows once it has no kernel

    def __init__(
        self,
        world: World | None = None,
        gamma: float | None = None,
        *,
        values: OwnAlgorithm | Run[Any] | Iterable[Any] | UpdateRecording | None = None,
    ) -> None:
        self._state = state = SessionState(has_url=False)
        self._sessions: dict[str, Session] = {}  # each view numbers its own events
        self._preview_handle = DisplayHandle()
        self._preview_key: tuple[World, str] | None = None
        if world is not None:
            check_type("world", world, World)
            state.load_world(world)
        if gamma is not None:
            state.change_settings(gamma=validate_problem(state.world.mdp, gamma))
        if values is None or callable(values):
            state.own_values = values
        elif isinstance(values, UpdateRecording):
            state.own_values = measure_own_recording(values, state.world, self.gamma)
        else:
            finished = values
            if not isinstance(finished, Run):
                check_type("values", values, Iterable)
                recorder = create_recorder(finished, state.world.mdp, self.gamma)
                recorder.record_frames()
                finished = recorder.get_run()
            line = find_yield(values, values)
            state.own_values = measure_own_run(finished, state.world, self.gamma, line)
        super().__init__()
        self._update_preview("en")
        self.on_msg(self._answer_message)

    @property
    def world(self) -> World:
        """The world as it is painted now. Assigning one is an edit, which Undo takes back."""
        return self._state.world

    @world.setter
    def world(self, world: World) -> None:
        check_type("world", world, World)
        gamma = self.gamma
        with self._state.record_change():
            self._state.load_world(world)
            self._state.change_settings(gamma=gamma)
        self.send({"isChanged": True})

    @property
    def gamma(self) -> float:
        return self._state.settings.gamma

    @gamma.setter
    def gamma(self, gamma: float) -> None:
        with self._state.record_change():
            self._state.change_settings(gamma=validate_problem(self.world.mdp, gamma))
        self.send({"isChanged": True})

    def __repr__(self) -> str:
        return f"<Playground of {self.world!r}, γ = {self.gamma:.15g}>"

    def _ipython_display_(self) -> None:
        """The widget, and then the static preview that a saved notebook keeps. A view hides it."""
        display(self._repr_mimebundle_()[0], raw=True)
        self._preview_handle.display({"text/html": self._static_preview}, raw=True)

    def _update_preview(self, language: str) -> None:
        if (key := (self._state.saved_world, language)) != self._preview_key:
            self._preview_key, self._static_preview = key, build_static_preview(*key, self.model_id)
            if self._sessions:
                self._preview_handle.update({"text/html": self._static_preview}, raw=True)

    def _answer_message(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        """See frontend/transport/notebook.ts."""
        if "request" not in message:
            self.send({"id": message["id"]}, [PLOTLY_PATH.read_bytes()])
            return
        request = check_request(message["request"])
        if request["clientId"] not in self._sessions:
            self._sessions[request["clientId"]] = Session(state=self._state)
        reply = self._sessions[request["clientId"]].handle_request(request)
        content = {"id": message["id"], "isChanged": bool(request["events"])}
        self.send(content, [encode_message(reply)])
        payload, is_dragging = reply["payload"], any(e.get("isDragging") for e in request["events"])
        if payload and not is_dragging:
            self._update_preview(payload["language"])
