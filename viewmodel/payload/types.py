"""What the board receives. frontend/payload.ts declares the same types, and explains the fields."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

type Event = dict[str, Any]
type Token = tuple[str | int, str]
type ControlKind = Literal[
    "select",
    "slider",
    "number",
    "toggle",
    "button",
    "field",
    "textarea",
    "file",
    "segments",
    "link",
]
type TerminalText = Literal["reward", "both", "value", "probability"]


class Tile(TypedDict):
    symbol: str
    role: str
    reward: float | None
    target: int | None


class World(TypedDict):
    height: int
    width: int
    cells: NDArray[np.uint8]
    tiles: list[Tile]
    wind: Sequence[int]
    directions: Sequence[tuple[int, int]]
    actionNames: list[str]


class RouteShape(TypedDict):
    outline: str
    dotted: str
    discs: list[tuple[float, float, int, int]]
    dots: list[tuple[float, float]]


class Route(TypedDict):
    states: Sequence[int]
    shape: RouteShape | None


class PanelCard(TypedDict):
    colorIndex: int
    subtitle: str
    isSelected: bool
    event: Event | None


class TimelineMark(TypedDict):
    step: int
    label: str
    kind: Literal["optimal", "converged", "stopped"]


class Panel(TypedDict):
    title: str
    worlds: list[World]
    worldIndices: list[int]
    steps: list[int]
    captions: list[str]
    notes: list[str]
    symbolMasks: list[int]
    card: PanelCard | None
    values: NDArray[np.uint32]
    q: NDArray[np.uint32] | None
    actionMasks: NDArray[np.uint16]
    probabilities: NDArray[np.uint8] | None
    hints: NDArray[np.uint16] | None
    routes: list[Route]
    routeIndices: list[int]
    episodes: list[list[int]] | None
    trails: list[list[int]] | None
    highlights: list[list[tuple[int, float]]] | None
    showsChanges: bool
    terminalText: TerminalText


class Scale(TypedDict):
    label: str
    low: float
    high: float
    logFloor: float | None
    palette: str
    labels: list[str]
    decimals: int | None
    minDecimals: int


class LegendEntry(TypedDict):
    symbol: str
    label: str


class Picture(TypedDict):
    runId: str
    status: Literal["placeholder", "preview", "full"]
    panels: list[Panel]
    scale: Scale
    legend: list[LegendEntry]
    rules: list[str]
    description: str
    showsValues: bool
    caption: str
    stepCaption: str
    marks: list[TimelineMark]
    improvementSteps: list[int]


class InspectorLine(TypedDict):
    style: Literal["note", "sum", "row", "selected"]
    label: str
    terms: list[list[Token]]
    note: str


class Neighbor(TypedDict):
    state: int
    row: int
    column: int
    valueIndex: int | None
    label: str


class InspectorAction(TypedDict):
    sign: str
    name: str
    totalIndex: int
    selectorIndex: int
    tag: str
    lines: list[InspectorLine]
    nextStates: list[int]


class LargeCell(TypedDict):
    caption: str
    valueIndices: list[int]
    selected: list[int]


class InspectorLayout(TypedDict):
    state: int
    nextState: int | None
    title: list[Token]
    rule: str
    neighborCaption: list[Token]
    neighbors: list[Neighbor]
    actions: list[InspectorAction]
    largeCells: list[LargeCell]
    connector: str
    lines: list[InspectorLine]


class Inspector(TypedDict):
    layouts: list[InspectorLayout]
    layoutIndices: list[int]
    numbers: NDArray[np.float64]


class Option(TypedDict):
    value: str
    label: str
    group: str


class ControlOptions(TypedDict, total=False):
    value: str | float | bool
    help: str
    style: str
    icon: str
    options: list[Option]
    step: float
    symbol: str
    note: str
    stops: Sequence[float]
    positions: Sequence[float]
    stopLabels: Sequence[float]
    ticks: list[float]
    bands: list[tuple[float, float, int]]
    submitLabel: str


class Control(ControlOptions):
    kind: ControlKind
    key: str
    label: str
    event: Event


class Text(TypedDict):
    kind: Literal["text", "markdown", "math", "code"]
    text: str
    style: str
    images: NotRequired[dict[str, str]]


class Table(TypedDict):
    kind: Literal["table"]
    label: str
    header: list[str]
    rows: list[list[str]]
    colorIndices: NotRequired[list[int]]


class Chart(TypedDict):
    name: str
    description: str
    figure: dict[str, Any]
    cursorRange: tuple[float, ...] | None
    cursor: float | None


class Charts(TypedDict):
    kind: Literal["charts"]
    key: str
    charts: list[Chart]


class Card(TypedDict):
    kind: Literal["card"]
    title: str
    lines: list[str]
    world: World | None  # None for a transition graph
    route: Route | None
    selected: bool
    event: Event | None


class Group(TypedDict):
    kind: Literal["group"]
    key: str
    style: str
    blocks: list[Block]


class InspectorSlot(TypedDict):
    kind: Literal["inspector"]


class Shape(TypedDict):
    tag: str
    attributes: dict[str, float | str]
    text: str


class Drawing(TypedDict):
    kind: Literal["drawing"]
    label: str
    width: float
    height: float
    shapes: list[Shape]


class Answer(TypedDict):
    kind: Literal["answer"]
    key: str
    label: str
    event: Event
    value: str
    mark: str
    state: int
    arrows: list[tuple[str, Sequence[int]]]


type Block = Control | Text | Table | Charts | Card | Group | InspectorSlot | Drawing | Answer


class SlideLayout(TypedDict):
    id: str
    hasBoard: bool
    boxes: list[Answer]
    editor: list[Block]


class BrushField(TypedDict):
    name: str
    label: str
    value: float | bool


class Brush(TypedDict):
    name: str
    label: str
    sign: str
    isRare: bool
    paint: dict[str, str | int] | None
    fields: list[BrushField]


class Timeline(TypedDict):
    step: int
    event: Event
    playId: str
    beforeFirst: Event | None
    afterLast: Event | None
    blocks: list[Block]


class Part[Content](TypedDict):
    version: str
    content: Content | None


class Animation(TypedDict):
    id: str
    path: list[int]


class Download(TypedDict):
    id: str
    name: str
    mediaType: str
    data: NDArray[np.uint8]


class Payload(TypedDict):
    language: str
    page: str
    title: str
    strings: Part[dict[str, str]]
    navigation: list[Option]
    header: list[Block]
    toolbar: list[Block]
    brushes: list[Brush]
    tools: list[Block]
    options: list[Block]
    footer: list[Block]
    banner: list[Block]
    picture: Part[Picture]
    inspector: Part[Inspector] | None
    isInspectable: bool
    steeredState: int | None
    animation: Animation | None
    timeline: Timeline | None
    controls: list[Block]
    results: list[Block] | None
    actions: list[Block]
    drawer: list[Block]
    download: Download | None
    slide: SlideLayout | None


class Progress(TypedDict):
    label: str
    fraction: float
    pollDelayMs: float
    isBackground: bool  # whether the page is complete without these jobs


class HistoryEntry(TypedDict):
    url: str
    isNew: bool


class Reply(TypedDict):
    appliedCount: int
    history: list[HistoryEntry]
    progress: Progress | None
    storage: NotRequired[dict[str, str]]
    payload: Payload | None


class Request(TypedDict):
    clientId: str
    url: NotRequired[str]
    languages: NotRequired[list[str]]
    events: list[Event]
    heldVersions: NotRequired[list[str]]
    storage: NotRequired[dict[str, str]]
