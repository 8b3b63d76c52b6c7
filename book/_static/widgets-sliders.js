// Each method's intervals against their true errors, for a choice of rows, features and level.
cvcKit.define("sliders", "Intervals around the truth: the coloured ones miss", (data, kit) => {
  const { grown, intervals, rate } = cvcKit;
  const percent = (share) => `${Math.round(100 * share)}%`;
  const rows = kit.slider("Rows", data.n, data.n.indexOf(100));
  const features = kit.slider("Features", data.p, data.p.length - 1);
  const level = kit.slider("Level", data.level, data.level.indexOf(0.9), percent);
  const yTicks = [
    [-1, "Half"],
    [0, "Truth"],
    [1, "Twice"],
  ];

  return () => {
    const cell = data.cells[`${rows()} ${features()} ${level()}`];
    const headings = data.methods.map(
      ({ name }, i) => `${name} misses ${rate(cell[i].below + cell[i].above, cell[i].total)}`,
    );
    for (const [i, panel] of kit.panels(headings).entries()) {
      const sorted = cell[i].ends.toSorted((a, b) => a[0] + a[1] - b[0] - b[1]);
      const look = { color: data.methods[i].color, height: grown(84), reach: 1.6, yTicks };
      intervals(panel, sorted, { ...look, alt: headings[i] });
    }
    const totals = [...new Set(cell.map(({ total }) => total.toLocaleString("en-US")))];
    return (
      `The promise is ${percent(1 - level())}. The rates come from ${totals.join(" or ")} data ` +
      `sets, and the bars show the first ${cell[0].ends.length}.`
    );
  };
});
