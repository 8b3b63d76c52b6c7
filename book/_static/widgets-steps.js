// Step through nested CV's outer folds, and watch a, b and the estimate build up.
cvcKit.define("steps", "Nested CV, one rehearsal at a time", (data, parts) => {
  const { add, button, chart, extent } = cvcKit;
  const { folds, steps } = data;
  const number = (value) => value.toFixed(3).replace("-", "−");
  let at = 0;

  function draw() {
    const step = steps[at];
    const outer = at % folds;
    parts.picture.replaceChildren();
    const strip = add(parts.picture, "div", { class: "cvc-folds" });
    for (let fold = 0; fold < folds; fold++) {
      add(strip, "span", { class: fold === outer ? "outer" : "" }, fold === outer ? "outer" : "inner");
    }
    const plot = chart(parts.picture, {
      x: [0, steps.length + 1], y: extent([0, ...steps.map((s) => s.a - s.b)]), height: 200,
      xLabel: "Rehearsal", yLabel: "a − b (bars) and its running mean (line)", alt: "a minus b so far",
    });
    const seen = steps.slice(0, at + 1);
    seen.forEach((s, i) => plot.line(i + 1, 0, i + 1, s.a - s.b, { class: i === at ? "ink" : "faint", "stroke-width": 5 }));
    plot.curve(seen.map((_, i) => i + 1), seen.map((s) => s.mean), { stroke: "#0072B2", class: "colour" });
    parts.status.textContent =
      `Shuffle ${Math.floor(at / folds) + 1}, outer fold ${outer + 1}. The inner CV estimates ` +
      `${number(step.inner)} and the outer fold measures ${number(step.outer)}, so a = ${number(step.a)}; ` +
      `b = ${number(step.b)}. After ${at + 1} of ${steps.length} rehearsals: mean of a − b = ` +
      `${number(step.mean)}, estimate = ${number(step.estimate)}, standard error = ${number(step.se)} ` +
      `(naive: ${number(step.naive)}).`;
  }

  const move = (by) => () => ((at = Math.min(Math.max(at + by, 0), steps.length - 1)), draw());
  button(parts.controls, "Back", move(-1));
  button(parts.controls, "Next fold", move(1));
  button(parts.controls, "Next shuffle", () => move(folds - (at % folds))());
  draw();
});
