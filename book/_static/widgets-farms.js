// Draw another set of farms: its fit, its interval and its true error.
cvcKit.define("farms", "New farms, a new interval: how often does it miss?", (data, parts) => {
  const { button, chart, dollars, extent } = cvcKit;
  const { samples } = data;
  const side = (s) => (s.true_error > s.high ? "above" : s.true_error < s.low ? "below" : "inside");
  const prices = extent(samples.flatMap((s) => s.prices));
  const errors = extent(samples.flatMap((s) => [s.low, s.high, s.true_error].map((v) => v / 1000)));
  const orange = "#C8500A";
  let count = 1;

  function draw() {
    const drawn = samples.slice(0, count);
    const last = drawn.at(-1);
    parts.picture.replaceChildren();
    const fit = chart(parts.picture, {
      x: extent(data.acres), y: prices, height: 190, xLabel: "Size (acres)",
      yLabel: "Price and fitted curve ($ thousands)", alt: "The latest sales and their fitted curve",
    });
    last.acres.forEach((acres, i) => fit.dot(acres, last.prices[i], { class: "faint" }));
    fit.curve(data.acres, last.curve, { class: "ink" });

    const recent = drawn.slice(-40);
    const history = chart(parts.picture, {
      x: [0, 41], y: errors, height: 170, yLabel: "90% intervals; dots are true RMSEs ($ thousands)",
      alt: "The latest intervals and true errors, with misses in colour",
    });
    recent.forEach((s, i) => {
      const style = side(s) === "inside" ? { class: "faint" } : { stroke: orange, class: "colour" };
      history.line(i + 1, s.low / 1000, i + 1, s.high / 1000, { ...style, "stroke-width": 4 });
      history.dot(i + 1, s.true_error / 1000, { class: "ink" });
    });
    const [below, above] = ["below", "above"].map((where) => drawn.filter((s) => side(s) === where).length);
    parts.status.textContent =
      `Sample ${count}: the true error, ${dollars(last.true_error)}, is ${side(last)} the interval, ` +
      `${dollars(last.low)} to ${dollars(last.high)}. Misses so far: ${below + above} of ${count} ` +
      `(${below} below, ${above} above).` +
      (count === samples.length ? " That is every sample that this page holds." : "");
  }

  const goTo = (next) => ((count = Math.min(next, samples.length)), draw());
  button(parts.controls, `Draw another ${data.n_farms} farms`, () => goTo(count + 1));
  button(parts.controls, "Draw ten times", () => goTo(count + 10));
  button(parts.controls, "Start again", () => goTo(1));
  draw();
});
