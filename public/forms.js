// Guards the forms from the first paint on. It is a blocking script, so no form can be sent before it has run.
{
  /** A second click so soon, in the same place, is taken for a slip. The page may have moved under it. */
  const SLIP_MS = 700;
  const SLIP_PIXELS = 6;

  let isWaiting = true;
  /** @type {SubmitEvent | undefined} */
  let held;
  /** @type {Set<EventTarget | null>} */
  const typedEarly = new Set();
  /** @type {MouseEvent | undefined} */
  let lastClick;

  /** @param {SubmitEvent} event */
  const holdBack = (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (!isWaiting || form.getAttribute("method") === "get") return;
    event.preventDefault();
    /** @type {HTMLFormElement | undefined} */ (held?.target)?.removeAttribute("aria-busy");
    form.setAttribute("aria-busy", "true");
    held = event;
  };

  /** @param {Event} event */
  const noteInput = (event) => {
    lastClick = undefined;
    if (isWaiting) typedEarly.add(event.target);
  };

  /** @param {MouseEvent} event */
  const ignoreSlip = (event) => {
    const isPointer = event.detail > 0;
    if (!isPointer || !(/** @type {Element} */ (event.target).closest("form[method=post] button"))) return;
    const isSoon = lastClick && event.timeStamp - lastClick.timeStamp < SLIP_MS;
    const moved = Math.hypot(event.clientX - (lastClick?.clientX ?? 0), event.clientY - (lastClick?.clientY ?? 0));
    if (isSoon && moved < SLIP_PIXELS) event.preventDefault();
    else lastClick = event;
  };

  /** Does now what was tried while the WASM was loading. */
  const catchUp = () => {
    isWaiting = false;
    for (const field of typedEarly) field?.dispatchEvent(new Event("input", { bubbles: true }));
    const form = /** @type {HTMLFormElement | undefined} */ (held?.target);
    form?.removeAttribute("aria-busy");
    // The page may have hidden it, for what was typed.
    setTimeout(() => form?.checkVisibility() && form.requestSubmit(held?.submitter));
  };

  addEventListener("submit", holdBack, true);
  addEventListener("input", noteInput, true);
  addEventListener("click", ignoreSlip, true);
  addEventListener("started", catchUp);
  // A form that led to another page is still busy when the browser's Back button brings it out of its cache.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
