"""What the board sends and receives. scripts/payload-types generates frontend/payload.ts."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

type Uint8Array = NDArray[np.uint8]
type Uint16Array = NDArray[np.uint16]
type Uint32Array = NDArray[np.uint32]
type Float64Array = NDArray[np.float64]
type Event = dict[str, Any]  # a `kind` and its arguments; a control adds its `value`
type Token = tuple[str | int, str]  # text, or the index of one of the frame's numbers; and its role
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
type TileRole = Literal["floor", "start", "wall", "hole", "goal", "jump"]
type TerminalText = Literal["reward", "both", "value", "probability"]


class Tile(TypedDict):
    symbol: str
    role: TileRole
    reward: float | None
    slip: float | None  # its own total probability, which makes it ice, or dry at 0


class World(TypedDict):
    height: int
    width: int
    cells: Uint8Array
    walls: Uint8Array  # for each cell: 1 for a thin wall on its right, plus 2 for one under it
    tiles: list[Tile]
    wind: Sequence[int]
    directions: Sequence[tuple[int, int]]  # the (row, column) offset of each action
    actionNames: list[str]


class RouteShape(TypedDict):
    """In cell widths, from engine/drawing/route_shape.py."""

    outline: str  # SVG paths
    dotted: str
    discs: list[tuple[float, float, int, int]]  # x, y, and the state and the action that each shows
    dots: list[tuple[float, float]]


class Route(TypedDict):
    states: Sequence[int]
    shape: RouteShape | None  # None on a large map, where the route is a plain line


class PanelCard(TypedDict):
    """The box round a board that shows one of several routes."""

    colorIndex: int
    subtitle: str
    isSelected: bool
    event: Event | None


class TimelineMark(TypedDict):
    step: int
    label: str
    kind: Literal["optimal", "converged", "stopped"]


class Arrow(TypedDict):
    """A move from one cell. If it ends in the same cell, it is a loop towards `direction`."""

    source: int
    target: int
    direction: Sequence[int]  # a (row, column) offset
    label: str
    weight: float  # from 0 to 1, which sets its width
    isCurrent: bool


class CellLabel(TypedDict):
    state: int
    text: str  # where it does not fit, only what follows a colon is drawn
    style: Literal["plain", "current", "pending", "tag"]  # a tag stands at the cell's lower edge


class Annotations(TypedDict):
    """What a worked example draws over a board."""

    arrows: list[Arrow]
    labels: list[CellLabel]
    outlinedStates: list[int]
    outlinedActions: list[tuple[int, int]]  # the state and the action of an entry of Q


class Walk(TypedDict):
    """An episode as a line over the cells, which then have no digits."""

    cells: list[int]
    falls: list[int]  # the indices in `cells` of the holes and cliffs that the agent fell into
    lengths: list[int]  # for each frame, how many of `cells` it draws
    tracks: list[tuple[int, int, float]]  # two cells, and the share of recent episodes between them


class Panel(TypedDict):
    """One board's frames. Typed arrays are frame-major; numbers are the high words of float64s."""

    title: str
    worlds: list[World]
    worldIndices: list[int]
    steps: list[int]
    captions: list[str]
    notes: list[str]  # what else there is to say of each frame
    symbolMasks: list[int]  # for each frame, one bit for each entry of the legend that it draws
    card: PanelCard | None
    values: Uint32Array
    q: Uint32Array | None
    actionMasks: Uint16Array  # one bit an action; bit 15 outlines the cell
    probabilities: Uint8Array | None  # π(a | s) in 255ths, which sets the size of each arrow
    hints: Uint16Array | None
    routes: list[Route]
    routeIndices: list[int]
    episodes: list[list[int]] | None  # each frame's episode, to be played on request
    trails: list[list[int]] | None  # the agent's latest states in each frame
    # Each frame's (state, weight) pairs: eligibility traces or planning updates.
    highlights: list[list[tuple[int, float]]] | None
    walk: Walk | None
    colorIndex: int | None  # of a compared method
    showsChanges: bool
    terminalText: TerminalText
    annotations: Annotations | None


class Scale(TypedDict):
    label: str
    low: float
    high: float
    logFloor: float | None  # the smallest magnitude of a logarithmic scale; None on a linear one
    palette: Literal["positive", "count"]
    labels: list[str]  # of the negative end, the middle and the positive end
    decimals: int | None  # None selects scientific notation
    minDecimals: int  # small cells may round to this many


class LegendEntry(TypedDict):
    symbol: str
    label: str


class Picture(TypedDict):
    runId: str  # equal for pictures of one run, between which the timeline keeps its position
    # A preview has only the last frame, and a placeholder only the tiles.
    status: Literal["placeholder", "preview", "full"]
    panels: list[Panel]
    scale: Scale
    legend: list[LegendEntry]  # in order of importance
    hasLegend: bool
    rules: list[str]  # the world's rules, as sentences
    description: str  # what the numbers mean
    showsValues: bool  # whether the scale is one of values, so that the inspector can use its tints
    caption: str  # the world, the method and γ, for a saved picture
    stepCaption: str  # the caption of a step that several panels share, with a {step} placeholder
    marks: list[TimelineMark]
    improvementSteps: list[int]


class InspectorLine(TypedDict):
    style: Literal["note", "sum", "row", "selected"]  # consecutive "sum" lines share a box
    label: str
    terms: list[list[Token]]  # a line breaks between terms only
    note: str  # at the right edge


class Neighbor(TypedDict):
    """A cell that a backup reads, at a position in a small grid."""

    state: int
    row: int
    column: int
    valueIndex: int | None  # None where the tile stands for itself
    label: str  # its coordinates, where the grid cannot show its true position


class InspectorAction(TypedDict):
    sign: str
    name: str
    totalIndex: int
    selectorIndex: int  # the index of a number that is not 0 in the frames where this action counts
    tag: str  # beside the total, where it counts
    lines: list[InspectorLine]
    outcomes: list[Arrow]


class LargeCell(TypedDict):
    """A cell drawn large, with one value or one for each action."""

    caption: str
    valueIndices: list[int]
    selected: list[int]  # the positions, among those, of the values that the update reads


class InspectorLayout(TypedDict):
    state: int
    nextState: int | None  # where a learner's step ends
    title: list[Token]
    rule: str
    neighborCaption: list[Token]
    neighbors: list[Neighbor]
    actions: list[InspectorAction]
    largeCells: list[LargeCell]
    connector: str  # between two large cells
    lines: list[InspectorLine]
    wrongEntry: NotRequired[tuple[int, int | None]]  # a state, and an action if the table is Q


class Inspector(TypedDict):
    layouts: list[InspectorLayout]
    layoutIndices: list[int]
    numbers: Float64Array  # one row of numbers a frame
    panelIndex: NotRequired[int]  # of the board that it describes; by default the first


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
    # Of each stop along the track, from 0 to 1. Without them, stops are evenly spaced.
    positions: Sequence[float]
    stopLabels: Sequence[float]
    ticks: list[float]
    bands: list[tuple[float, float, int]]  # the two ends of each band, and its route's index
    submitLabel: str


class Control(ControlOptions):
    kind: ControlKind
    key: str
    label: str
    event: Event


class Term(TypedDict):
    """An entry of the glossary."""

    pattern: str  # a regular expression, which ignores case
    definition: str
    linkLabel: str
    event: Event  # opens the slide that defines it


class Text(TypedDict):
    kind: Literal["text", "markdown", "math", "code", "document"]  # the last is a page of HTML
    text: str
    style: str
    # Data URLs by file name. Without it, Markdown's headings, links and images stay as typed.
    images: NotRequired[dict[str, str]]
    terms: NotRequired[list[Term]]  # from the longest; each is marked where it first occurs


class Table(TypedDict):
    kind: Literal["table"]
    label: str
    header: list[str]
    rows: list[list[str]]
    colorIndices: NotRequired[list[int]]  # of the route that heads each column after the first


class ListingLine(TypedDict):
    depth: int
    label: str  # in a column before the text
    text: str  # Markdown, in which emphasis marks a number that is read from the board
    result: str  # in a column after it
    isPending: bool  # it has not been revealed


class Listing(TypedDict):
    """Pseudocode, or a calculation."""

    kind: Literal["listing"]
    title: str
    style: str
    lines: list[ListingLine]
    # The index of the marked line, or -1, in each frame of the first panel. The last one repeats.
    currentIndices: list[int]


class Chart(TypedDict):
    name: str
    description: str
    figure: dict[str, Any]
    cursorRange: tuple[float, ...] | None  # the range of the x axis, if the chart has a cursor
    cursor: float | None  # None follows the timeline's step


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


class EditorSlot(TypedDict):
    kind: Literal["editor"]


class InspectorSlot(TypedDict):
    kind: Literal["inspector"]


class Shape(TypedDict):
    tag: str
    attributes: dict[str, float | str]
    text: str


class Drawing(TypedDict):
    """An SVG figure. Its shapes take their colours from their classes."""

    kind: Literal["drawing"]
    label: str
    width: float
    height: float
    shapes: list[Shape]


class Answer(TypedDict):
    """The box for one answer of an exercise."""

    kind: Literal["answer"]
    key: str
    label: str
    event: Event
    value: str  # a typed number, or one digit for each chosen arrow
    mark: str  # "right", "wrong", "revealed" or ""
    state: int
    # Each action's sign and its (row, column) offset. Empty if a number is asked for.
    arrows: list[tuple[str, Sequence[int]]]


type Block = (
    Control
    | Text
    | Table
    | Listing
    | Charts
    | Card
    | Group
    | InspectorSlot
    | EditorSlot
    | Drawing
    | Answer
)


class SlideLayout(TypedDict):
    """What a lesson's slide adds to the page."""

    id: str
    slideCount: int
    isDraft: bool
    hasBoard: bool
    boxes: list[Answer]  # they stand in the cells of the last panel
    editor: list[Block]


class BrushField(TypedDict):
    name: str
    label: str
    value: float | bool


class Brush(TypedDict):
    name: str
    label: str
    sign: str
    isRare: bool  # it is under More
    # None inspects. Otherwise its `fields` are sent with each stroke.
    paint: dict[str, str | int] | None
    fields: list[BrushField]


class Timeline(TypedDict):
    step: int  # -1 is the last frame
    event: Event
    playId: str  # the board plays from the first frame whenever this changes to a new value
    beforeFirst: Event | None  # sent on stepping beyond the first or the last frame
    afterLast: Event | None
    blocks: list[Block]


class Part[Content](TypedDict):
    """`content` is None if the request listed `version` as held."""

    version: str
    content: Content | None


class Animation(TypedDict):
    id: str
    path: list[int]


class Download(TypedDict):
    id: str
    name: str
    mediaType: str
    data: Uint8Array


class Program(TypedDict):
    """What the Code page's editor shows, and what the browser should run."""

    storageKey: str  # of the user's own code
    starter: str
    fixedSource: str | None  # shown in place of the user's code, and not editable
    fileName: str
    mainBlock: str  # added to a saved file
    maxLength: int
    memoryLimitBytes: int
    timeLimitSeconds: int
    submissionId: str
    setups: str  # JSON: the runs that the submission still needs; "" if none
    markedLine: int | None  # of the submission
    verdictEvent: Event | None  # to be sent back once


class Payload(TypedDict):
    language: str
    page: str
    title: str  # of the browser's tab
    strings: Part[dict[str, str]]
    navigation: list[Option]
    header: list[Block]
    toolbar: list[Block]
    brushes: list[Brush]
    tools: list[Block]
    options: list[Block]  # beside the heading
    footer: list[Block]  # under the board
    banner: list[Block]  # shown only in the presenter view
    picture: Part[Picture]
    inspector: Part[Inspector] | None
    isInspectable: bool
    agentState: int | None  # of the agent that the user moves
    animation: Animation | None
    timeline: Timeline | None
    controls: list[Block]
    # None keeps the previous results and footer until the new ones are computed.
    results: list[Block] | None
    actions: list[Block]
    drawer: list[Block]
    download: Download | None
    slide: SlideLayout | None
    program: NotRequired[Program | None]


class Progress(TypedDict):
    label: str
    fraction: float
    pollDelayMs: float
    isBackground: bool  # whether the page is complete without these jobs


class HistoryEntry(TypedDict):
    """The query and fragment of the URL after an event."""

    url: str
    isNew: bool


class Reply(TypedDict):
    appliedCount: int
    history: list[HistoryEntry]
    progress: Progress | None
    # Changes to what the browser keeps between visits. An empty text deletes its key.
    storage: NotRequired[dict[str, str]]
    payload: Payload | None  # None if nothing has changed


class Request(TypedDict):
    clientId: str
    url: NotRequired[str]
    languages: NotRequired[list[str]]
    events: list[Event]
    heldVersions: NotRequired[list[str]]
    storage: NotRequired[dict[str, str]]
