// WebKit has no `field-sizing`, so a menu there would be as wide as its longest option.
const FONT_SIZE_PX = 100;

/** Give each menu that the style sheet marks with `--is-fitted` the width of its selected option. */
export function fitMenus(root: HTMLElement): void {
  if (CSS.supports("field-sizing", "content")) return;
  const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  const widths = [...root.querySelectorAll("select")].map((menu) => {
    const style = getComputedStyle(menu);
    if (!style.getPropertyValue("--is-fitted")) return [menu, ""] as const;
    context.font = `${style.fontWeight} ${FONT_SIZE_PX}px ${style.fontFamily}`;
    const { width } = context.measureText(menu.selectedOptions[0]?.label ?? "");
    const terms = [`${width / FONT_SIZE_PX}em`, style.paddingLeft, style.paddingRight, "4px"];
    return [menu, `calc(${terms.join(" + ")})`] as const;
  });
  for (const [menu, width] of widths) menu.style.width = width;
}
