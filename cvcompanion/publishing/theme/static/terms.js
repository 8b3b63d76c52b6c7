// Show the meaning of a term or a symbol in place, on hover, focus or tap.
(() => {
  const tip = document.getElementById("tip");
  if (!tip) return;
  const MARGIN = 8;
  let closing;

  function show(term) {
    clearTimeout(closing);
    const wanted = term.dataset.terms.split(" ");
    for (const entry of tip.children) entry.hidden = !wanted.includes(entry.dataset.term);
    term.setAttribute("aria-describedby", tip.id);
    tip.togglePopover(true);
    const box = term.getBoundingClientRect();
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - MARGIN;
    const fitsBelow = box.bottom + tip.offsetHeight + MARGIN < innerHeight;
    const top = fitsBelow ? box.bottom + 4 : box.top - tip.offsetHeight - 4;
    tip.style.left = `${scrollX + Math.max(MARGIN, Math.min(box.left, rightmost))}px`;
    tip.style.top = `${scrollY + top}px`;
  }

  // The pause lets the pointer cross from the term to the tip.
  function hideSoon({ pointerType }) {
    if (pointerType !== "touch") closing = setTimeout(() => tip.togglePopover(false), 200);
  }

  for (const term of document.querySelectorAll("[data-terms]")) {
    let isTouched = false;
    term.addEventListener("pointerenter", ({ pointerType }) => {
      isTouched = pointerType === "touch";
      if (!isTouched) show(term);
    });
    term.addEventListener("focus", () => show(term));
    term.addEventListener("click", (event) => {
      if (isTouched) event.preventDefault(); // the tip has the link
      show(term);
    });
    term.addEventListener("pointerleave", hideSoon);
    term.addEventListener("blur", hideSoon);
  }
  tip.addEventListener("pointerenter", () => clearTimeout(closing));
  tip.addEventListener("focusin", () => clearTimeout(closing));
  tip.addEventListener("pointerleave", hideSoon);
})();
