// Step through nested CV fit by fit, and watch the rehearsals add up to a standard error.
cvcKit.define("steps", "Nested CV, one fit at a time", (data, kit) => {
  const { add, chart, extent, grown, mark } = cvcKit;
  const { folds, steps } = data;
  const number = (value) => value.toFixed(3).replace("-", "−");
  const lastFit = folds * steps.length - 1;
  const TALL_LOSS = 4; // times the noise's variance; a larger loss fills its line
  let at = folds - 1;

  const move = (next) => () => {
    at = Math.min(next(), lastFit);
  };
  const endOfNext = () => at + folds - ((at + 1) % folds);
  kit.button(
    "Back",
    move(() => at - 1),
    () => at > 0,
  );
  kit.button(
    "Next fit",
    move(() => at + 1),
    () => at < lastFit,
  );
  kit.button("Next rehearsal", move(endOfNext), () => at < lastFit);

  // A line for each fit, and a mark for each farm.
  function drawFits(panel, step, tested, outer) {
    const GAP = 2;
    const width = step.losses.flat().length + GAP * (folds - 1);
    const names = [...Array(folds).keys()].map((fit) => (fit < folds - 1 ? "Inner" : "Outer"));
    const plot = chart(panel, {
      x: [-1, width],
      y: [-folds + 1, 1],
      height: grown(160),
      yTicks: names.map((name, fit) => [0.1 - fit, name]),
      alt: "Which farms each fit trains on, tests on and leaves hidden",
    });
    for (const [fit, testedFold] of tested.entries()) {
      let place = 0;
      for (const [fold, losses] of step.losses.entries()) {
        for (const loss of losses) {
          const colour = mark(fold === outer ? "var(--nested)" : "var(--naive)");
          const isTested = fold === testedFold;
          const height = isTested ? 0.08 + 0.75 * Math.min(loss / TALL_LOSS, 1) : 0.22;
          const style = {
            ...(isTested ? colour : { class: "faint" }),
            "stroke-width": 0.75 * plot.unit,
          };
          if (isTested || fold !== outer) plot.line(place, -fit, place, height - fit, style);
          place++;
        }
        if (fold === outer && fold !== testedFold) {
          plot.text(place - (losses.length + 1) / 2, 0.3 - fit, "hidden", "middle");
        }
        place += GAP;
      }
    }
    const key = add(panel, "ul", { class: "cvc-key" });
    const meanings = { data: "Fitted to", naive: "Inner losses", nested: "Outer losses" };
    for (const [colour, meaning] of Object.entries(meanings)) {
      const item = add(key, "li");
      add(item, "span", { ...mark(`var(--${colour})`), "aria-hidden": "true" }, "■ ");
      item.append(meaning);
    }
  }

  function drawTally(panel, done) {
    const plot = chart(panel, {
      x: [0, steps.length + 1],
      y: extent([0, ...steps.map(({ a, b }) => a - b)]),
      height: grown(150),
      xLabel: "Rehearsal",
      alt: "a minus b for each rehearsal, and its mean so far",
    });
    for (const [i, { a, b }] of steps.entries()) {
      const style = { class: i < done ? "ink" : "grid", style: `stroke-width: ${0.6 * plot.unit}` };
      plot.line(i + 1, 0, i + 1, a - b, style);
    }
    const means = steps.slice(0, done).map(({ mean }) => mean);
    plot.curve(
      [...means.keys()].map((i) => i + 1),
      means,
      mark("var(--nested)"),
    );
    if (done) plot.dot(done, means.at(-1), { ...mark("var(--nested)"), r: 4 });
  }

  function summary(step) {
    const side = step.unclamped < step.se ? "raised to its floor" : "cut to its ceiling";
    const clamp = step.unclamped === step.se ? "" : ` from ${number(step.unclamped)}`;
    return (
      `The inner fits estimate ${number(step.inner)} and the outer one measures ` +
      `${number(step.outer)}, so a = ${number(step.a)}, and b = ${number(step.b)}. So far the ` +
      `mean of a − b is ${number(step.mean)}, and the standard error is ${number(step.se)}` +
      `${clamp && `, ${side}${clamp}`}. The naive one is ${number(step.naive)}.`
    );
  }

  return () => {
    const [rehearsal, fit] = [Math.floor(at / folds), at % folds];
    const outer = rehearsal % folds;
    const order = [...[...Array(folds).keys()].filter((fold) => fold !== outer), outer];
    const isWhole = fit === folds - 1;
    const [left, right] = kit.panels([
      `Shuffle ${Math.floor(rehearsal / folds) + 1}, with fold ${outer + 1} outside`,
      "a − b (bars) and its mean so far (line)",
    ]);
    drawFits(left, steps[rehearsal], order.slice(0, fit + 1), outer);
    drawTally(right, rehearsal + isWhole);
    return isWhole
      ? summary(steps[rehearsal])
      : `Fold ${outer + 1} stays hidden. A model is fitted to the grey farms, and tested on fold ` +
          `${order[fit] + 1}. Each coloured bar is one farm's loss.`;
  };
});
