// Whatever may scroll sideways must be reachable by keyboard.
for (const block of document.querySelectorAll("article :is(.cvc-table, div.math, pre)")) {
  block.tabIndex = 0;
}
