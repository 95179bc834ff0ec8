// Prints a whole lesson. Each slide is shown in turn and copied, so paper has the screen's picture.
import { createDiv, createElement } from "./controls/dom.ts";
import type { BoardEvent } from "./payload.ts";
import type { Presenter } from "./presenter.ts";

interface HandoutSource {
  readonly root: HTMLElement;
  readonly presenter: Presenter;
  sendEvent(event: BoardEvent): void;
  waitUntilIdle(): Promise<void>;
}

/** A copy in which each canvas is an image, and each field keeps its value. */
function copyElement(original: Element): HTMLElement {
  const copy = original.cloneNode(true) as HTMLElement;
  const canvases = original.querySelectorAll("canvas");
  for (const [index, canvas] of copy.querySelectorAll("canvas").entries()) {
    const { ariaLabel } = canvas;
    canvas.replaceWith(
      createElement("img", { src: canvases[index].toDataURL(), alt: ariaLabel ?? "" }),
    );
  }
  return copy;
}

export async function printHandout(board: HandoutSource, slideCount: number, hasAnswers: boolean) {
  const { root } = board;
  if (root.classList.contains("copying")) return;
  const sheets = [];
  root.classList.add("copying"); // the layout now has the size of a sheet, and takes no input
  root.inert = true;
  board.presenter.setActive(false);
  for (let number = 1; number <= slideCount; number++) {
    board.sendEvent({ kind: "show_handout_slide", value: number, hasAnswers });
    await board.waitUntilIdle();
    const sheet = createDiv(root.className, copyElement(root.querySelector(".layout") as Element));
    Object.assign(sheet, { lang: root.lang }).dataset.page = "lessons";
    sheet.style.cssText = root.style.cssText;
    sheets.push(createDiv("", sheet));
  }
  board.sendEvent({ kind: "close_handout" });
  root.classList.remove("copying");
  root.inert = false;
  document.querySelector(".gridsweep-handout")?.remove();
  const handout = createDiv("gridsweep-handout", ...sheets);
  document.body.append(handout);
  await Promise.allSettled([...handout.querySelectorAll("img")].map((image) => image.decode()));
  addEventListener("afterprint", () => handout.remove(), { once: true });
  print();
}
