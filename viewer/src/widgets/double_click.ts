/*
 * The first click of two may open a panel, or scroll, and then the second lands on something else.
 * So whatever takes the first says what a second means, and the window takes the second for it.
 */

let action: (() => void) | undefined;

/** Call it while handling a click. */
export function expectSecondClick(then: () => void) {
  action = then;
}

function onMouse(event: MouseEvent) {
  if (event.detail < 2) action = undefined;
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "click" && event.detail === 2) action();
}

addEventListener("mousedown", onMouse, { capture: true });
addEventListener("click", onMouse, { capture: true });
