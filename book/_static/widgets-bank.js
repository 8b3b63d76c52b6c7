// Move the bank's limit, and count each method's wrong answers.
cvcKit.define(
  "bank",
  "Move the limit: how often is the bank told the wrong thing?",
  (data, kit) => {
    const { add, chart, dollars, extent, grown, mark, rate } = cvcKit;
    const { limits, true_error: truths } = data;
    const limit = kit.slider("Limit", limits, data.start, dollars);
    const share = (test) => truths.filter(test).length / truths.length;
    const regrets = {
      "Wrong yes": ({ high }, at) => share((truth, i) => high[i] <= at && truth > at),
      "Wrong no": ({ high }, at) => share((truth, i) => high[i] > at && truth <= at),
    };
    const curves = Object.values(regrets).map((regret) =>
      data.methods.map((method) => limits.map((at) => 100 * regret(method, at))),
    );
    const thousands = limits.map((at) => at / 1000);
    const DASHES = ["none", "2 3", "7 4", "9 3 2 3"];

    return () => {
      const place = limits.indexOf(limit());
      const names = Object.keys(regrets);
      for (const [kind, panel] of kit.panels(names.map((name) => `${name} (%)`)).entries()) {
        const top = 1.05 * Math.max(1, ...curves[kind].flat());
        const axes = { x: extent(thousands), y: [0, top], xLabel: "Limit (thousands of dollars)" };
        const plot = chart(panel, {
          ...axes,
          height: grown(150),
          alt: `${names[kind]}, over the limit`,
        });
        plot.line(thousands[place], 0, thousands[place], top, { class: "ink" });
        const key = add(panel, "ul", { class: "cvc-key" });
        for (const [i, { name, color }] of data.methods.entries()) {
          const value = curves[kind][i][place];
          plot.curve(thousands, curves[kind][i], { ...mark(color), "stroke-dasharray": DASHES[i] });
          plot.dot(thousands[place], value, { ...mark(color), r: 4 });
          const item = add(key, "li");
          add(item, "span", { ...mark(color), "aria-hidden": "true" }, "● ");
          item.append(`${name} ${rate(value / 100, truths.length)}`);
        }
      }
      const good = Math.round(100 * share((truth) => truth <= limit()));
      return `Of ${truths.length} models, ${good}% truly meet a limit of ${dollars(limit())}.`;
    };
  },
);
