// Draw another set of farms: its fit, its interval and its true error.
cvcKit.define("farms", "New farms, a new interval: how often does it miss?", (data, kit) => {
  const { chart, dollars, extent, grown, mark } = cvcKit;
  const { samples } = data;
  const side = ({ low, high, true_error: truth }) =>
    truth > high ? "above" : truth < low ? "below" : "inside";
  const prices = extent(samples.flatMap((sample) => sample.prices));
  const errors = extent(samples.flatMap((s) => [s.low, s.high, s.true_error].map((v) => v / 1000)));
  const START = Math.min(10, samples.length);
  let count = START;

  const goTo = (next) => () => {
    count = Math.min(next(), samples.length);
  };
  const hasMore = () => count < samples.length;
  kit.button(
    "Draw again",
    goTo(() => count + 1),
    hasMore,
  );
  kit.button(
    "Draw ten times",
    goTo(() => count + 10),
    hasMore,
  );
  kit.button(
    "Start again",
    goTo(() => 1),
    () => count > 1,
  );

  return () => {
    const drawn = samples.slice(0, count);
    const last = drawn.at(-1);
    const [left, right] = kit.panels([
      `The latest ${data.n_farms} sales (thousands of dollars)`,
      "Every 90% interval so far, and its true RMSE",
    ]);
    const fit = chart(left, {
      x: extent(data.acres),
      y: prices,
      height: grown(190),
      xLabel: "Size (acres)",
      alt: "The latest sales and their fitted curve",
    });
    for (const [i, acres] of last.acres.entries())
      fit.dot(acres, last.prices[i], { class: "faint" });
    fit.curve(data.acres, last.curve, { class: "ink" });

    const history = chart(right, {
      x: [0, Math.max(count, 20) + 1],
      y: errors,
      height: grown(190),
      xLabel: "Sample",
      alt: "Every interval and true error so far, with misses in colour",
    });
    const thickness = Math.min(0.7 * history.unit, 6);
    for (const [i, sample] of drawn.entries()) {
      const style = side(sample) === "inside" ? { class: "faint" } : mark("var(--naive)");
      const [low, high] = [sample.low / 1000, sample.high / 1000];
      history.line(i + 1, low, i + 1, high, { ...style, "stroke-width": thickness });
      history.dot(i + 1, sample.true_error / 1000, { class: "ink", r: thickness / 2 });
    }
    const tally = (where) => drawn.filter((sample) => side(sample) === where).length;
    return (
      `Sample ${count}: the true error, ${dollars(last.true_error)}, is ${side(last)} the ` +
      `interval, ${dollars(last.low)} to ${dollars(last.high)}. Misses so far: ` +
      `${count - tally("inside")} of ${count} (${tally("below")} below, ${tally("above")} above).`
    );
  };
});
