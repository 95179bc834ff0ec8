// The keyboard, and a presenter's clicker, which sends Page Up and Page Down or the arrows.
import { findBorder } from "../render/walls.ts";
import type { InputTarget } from "./input-target.ts";

const ARROW_KEYS = ["ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"];
const ARROW_OFFSETS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];
const BORDER_KEYS = ["a", "s", "d", "w"]; // in the order of the arrow keys
const TEXT_FIELDS = "textarea, input:is([type=text], [type=number]), [contenteditable]";
const HOST_MENUS = "[role=dialog] *, [role=menu] *";

type Command = (() => unknown) | false | undefined;

export function listenToKeyboard(
  board: InputTarget,
  target: EventTarget,
  signal: AbortSignal,
): void {
  const handleKey = (event: Event) => {
    const command = findCommand(board, event as KeyboardEvent, event.target as HTMLElement);
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    command();
  };
  target.addEventListener("keydown", handleKey, { signal, capture: true });
  // Firefox clicks a focused button when Space is released, even if its keydown was cancelled.
  const cancelSpace = (event: Event) => {
    const isTyping = (event.target as HTMLElement).matches?.(`${TEXT_FIELDS}, ${HOST_MENUS}`);
    if ((event as KeyboardEvent).key === " " && !isTyping) event.preventDefault();
  };
  target.addEventListener("keyup", cancelSpace, { signal, capture: true });
}

function findCommand(board: InputTarget, event: KeyboardEvent, target: HTMLElement): Command {
  const { key, ctrlKey, metaKey, shiftKey, altKey } = event;
  const { stage, payload } = board;
  if (altKey || !payload || target.matches?.(HOST_MENUS)) return false;
  if (key === "Enter" && (ctrlKey || metaKey) && payload.program) {
    return () => board.sendEvent({ kind: "run_program" });
  }
  if (target.closest?.(".code-frame")) return false;
  const pageOffset = { PageUp: -1, PageDown: 1 }[key];
  if (pageOffset && !ctrlKey) {
    return () => (payload.slide ? stepLecture(board, pageOffset) : stepPage(board, pageOffset));
  }
  if (target.matches?.(TEXT_FIELDS)) return false;
  if ((ctrlKey || metaKey) && key === "p" && payload.slide) {
    return () => board.sendEvent({ kind: "print_handout", hasAnswers: false });
  }
  if (ctrlKey || metaKey) {
    const kind = { z: shiftKey ? "redo_edit" : "undo_edit", y: "redo_edit" }[key.toLowerCase()];
    return kind !== undefined && (() => board.sendEvent({ kind }));
  }
  const direction = ARROW_KEYS.indexOf(key);

  if (direction >= 0 && payload.slide && board.presenter.isActive && !shiftKey) {
    return () => stepLecture(board, key === "ArrowRight" || key === "ArrowDown" ? 1 : -1);
  }
  if (direction >= 0 && payload.agentState !== null) {
    return () => board.sendEvent({ kind: "move_agent", action: direction });
  }
  if (key === " " && target.matches?.(".answer-box button")) return () => target.click();
  if (target === stage.canvas && (direction >= 0 || key === "Enter")) {
    return () => {
      const state = stage.moveCursor(ARROW_OFFSETS[direction] ?? [0, 0]);
      if (direction < 0 || shiftKey) board.applyBrush(state);
      else board.inspectState(state);
    };
  }
  const side = BORDER_KEYS.indexOf(key.toLowerCase());
  if (target === stage.canvas && side >= 0) return () => paintBorder(board, ARROW_OFFSETS[side]);
  if (key === "Enter" && target.matches?.("[type=checkbox]")) return () => target.click();
  // Up and Down stay with a control that the keyboard has focused, so that it remains operable.
  const isVertical = key === "ArrowUp" || key === "ArrowDown";
  if (isVertical && board.isKeyboardFocus && target.matches?.("select, input")) return false;
  return findPlaybackCommand(board, key);
}

/** Draw or erase the thin wall on one side of the keyboard's cursor. */
function paintBorder(board: InputTarget, offset: number[]): void {
  const { stage, paint } = board;
  stage.moveCursor([0, 0]);
  if (!stage.hover || !(paint?.role === "wall" || paint?.role === "floor")) return;
  const middle = stage.hover.cell.map((start, axis) => start + 0.5 + offset[axis] / 2);
  const border = findBorder(stage.hover.grid.world, middle, 0.1);
  if (border) board.sendEvent({ kind: "paint_cells", brush: paint, cells: [], walls: [border] });
}

/** To the next frame; or on Discount, to the next route. */
function stepPage(board: InputTarget, offset: number): void {
  const cards = board.stage.picture?.panels.map((panel) => panel.card) ?? [];
  const event = cards[cards.findIndex((card) => card?.isSelected) + offset]?.event;
  if (event) board.sendEvent(event);
  else board.timeline.stepBy(offset);
}

/** The focus leaves first, so that a field that is being edited is saved. */
function stepLecture(board: InputTarget, offset: number): void {
  board.root.focus({ preventScroll: true });
  board.sendEvent({ kind: "step_lecture", offset });
}

function findPlaybackCommand(board: InputTarget, key: string): Command {
  const { timeline, presenter } = board;
  if (/^[1-9]$/.test(key)) return () => board.brushBar.selectBrush(Number(key) - 1);
  const commands: Record<string, Command> = {
    ArrowLeft: () => stepPage(board, -1),
    ArrowUp: () => stepPage(board, -1),
    ArrowRight: () => stepPage(board, 1),
    ArrowDown: () => stepPage(board, 1),
    " ": () => timeline.togglePlayback(),
    Home: () => timeline.seekIndex(0),
    End: () => timeline.seekIndex(Infinity),
    "[": () => timeline.skipToImprovement(-1),
    "]": () => timeline.skipToImprovement(1),
    "+": () => timeline.changeSpeed(1),
    "=": () => timeline.changeSpeed(1),
    "-": () => timeline.changeSpeed(-1),
    p: () => presenter.setActive(!presenter.isActive),
    b: presenter.isActive && (() => presenter.togglePanel("backup")),
    c: presenter.isActive && (() => presenter.togglePanel("chart")),
    Escape: presenter.isActive && (() => presenter.setActive(false)),
  };
  return commands[key.length === 1 ? key.toLowerCase() : key];
}
