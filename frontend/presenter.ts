// The presenter view: the board fills the screen, under a banner. CSS does the layout.
import type { TimelineView } from "./controls/timeline.ts";

const PANELS: Record<string, string> = { backup: ".inspector", chart: ".charts" };

export class Presenter {
  isActive = false;

  constructor(
    readonly root: HTMLElement,
    readonly timeline: TimelineView,
    readonly onToggle: (isActive: boolean) => void,
  ) {
    root.onfullscreenchange = () => document.fullscreenElement || this.setActive(false);
  }

  setActive(isActive: boolean): void {
    if (isActive !== this.isActive) this.onToggle(isActive);
    this.isActive = this.timeline.wraps = isActive;
    this.root.classList.toggle("presenting", isActive);
    // If the browser refuses full screen, the board still fills the window.
    if (isActive) this.root.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) void document.exitFullscreen();
    this.root.focus();
  }

  togglePanel(name: string): void {
    // A panel that the page lacks would open an empty column.
    if (this.root.querySelector(PANELS[name])) this.root.classList.toggle(`with-${name}`);
  }
}
