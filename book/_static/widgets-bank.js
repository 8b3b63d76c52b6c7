// Move the bank's limit, and count each method's wrong answers.
cvcKit.define("bank", "Move the limit: how often is the bank told the wrong thing?", (data, parts) => {
  const { chart, dollars, extent, slider } = cvcKit;
  const [low, high] = extent([...data.range, data.limit]);
  const step = 10 ** Math.floor(Math.log10((high - low) / 100));
  const min = data.limit - step * Math.ceil((data.limit - low) / step);
  const input = slider(parts.controls, "Limit", { min, max: high, step, value: data.limit }, dollars, draw);
  const total = data.true_error.length;
  const share = (test) => (100 * data.true_error.filter(test).length) / total;

  function draw() {
    const limit = +input.value;
    const rates = data.methods.map((method) => ({
      ...method,
      yes: share((truth, i) => method.high[i] <= limit && truth > limit),
      no: share((truth, i) => method.high[i] > limit && truth <= limit),
    }));
    parts.picture.replaceChildren();
    for (const [key, reach] of [["yes", 15], ["no", 100]]) {
      const label = `Wrong ${key} (% of data sets)`;
      const plot = chart(parts.picture, { x: [0, reach], y: [rates.length, -0.2], height: 190, xLabel: label, alt: label });
      rates.forEach((rate, row) => {
        plot.text(0, row, `${rate.name}: ${rate[key].toFixed(1)}%`, "start");
        plot.line(0, row + 0.47, rate[key], row + 0.47, { stroke: rate.color, class: "colour", "stroke-width": 9 });
      });
    }
    const each = rates.map((r) => `${r.name} ${r.yes.toFixed(1)}% and ${r.no.toFixed(1)}%`);
    parts.status.textContent =
      `${share((truth) => truth <= limit).toFixed(0)}% of ${total} models truly meet a limit of ` +
      `${dollars(limit)}. Wrong yes and wrong no: ${each.join("; ")}.`;
  }
  draw();
});
