// What the keyboard and the pointer act on.
import type { BoardEvent, Payload } from "../payload.ts";
import type { Presenter } from "../presenter.ts";
import type { Stage } from "../stage.ts";
import type { BrushBar } from "./brushes.ts";
import type { TimelineView } from "./timeline.ts";

export interface InputTarget {
  readonly root: HTMLElement;
  readonly stage: Stage;
  readonly timeline: TimelineView;
  readonly presenter: Presenter;
  readonly brushBar: BrushBar;
  readonly payload?: Payload;
  /** What a stroke paints. A brush that is out of view paints nothing. */
  readonly paint: Record<string, unknown> | undefined;
  /** Whether the focus was last moved by Tab, not by a pointer. */
  readonly isKeyboardFocus: boolean;
  sendEvent(event: BoardEvent): void;
  applyBrush(state: number): void;
  /** A click without a brush: choose its card, move towards the cell, or inspect it. */
  activateCell(state: number, panelIndex?: number): void;
  inspectState(state: number, scrollsToInspector?: boolean): void;
}
