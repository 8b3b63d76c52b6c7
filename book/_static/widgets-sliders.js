// Each method's intervals against their true errors, for a choice of rows, features and level.
cvcKit.define("sliders", "Intervals around the truth: the coloured ones miss", (data, parts) => {
  const { chart, extent, slider } = cvcKit;
  const choose = (name, values, start, describe = String) => {
    const range = { min: 0, max: values.length - 1, value: start };
    const input = slider(parts.controls, name, range, (i) => describe(values[i]), draw);
    return () => values[input.value];
  };
  const percent = (share) => `${Math.round(100 * share)}%`;
  const rows = choose("Rows", data.n, 1);
  const features = choose("Features", data.p, data.p.length - 1);
  const level = choose("Level", data.level, 1, percent);

  function draw() {
    const cell = data.cells[`${rows()} ${features()} ${level()}`];
    // One scale for all methods and levels; a few very long intervals run off it.
    const widest = data.cells[`${rows()} ${features()} ${data.level.at(-1)}`];
    const ends = Object.values(widest).flat(2).sort((a, b) => a - b);
    const y = extent(ends.slice(ends.length * 0.005, ends.length * 0.98));
    parts.picture.replaceChildren();
    const counts = data.methods.map(({ key, name, color }) => {
      const [lows, highs] = cell[key];
      const pairs = lows.map((low, i) => [low, highs[i]]).sort((a, b) => a[0] + a[1] - b[0] - b[1]);
      const below = lows.filter((low) => low > 0).length;
      const above = highs.filter((high) => high < 0).length;
      const label = `${name}: truth below ${below}, above ${above}`;
      const plot = chart(parts.picture, { x: [-1, pairs.length], y, height: 112, yLabel: label, alt: label });
      pairs.forEach(([low, high], i) => {
        const style = low > 0 || high < 0 ? { stroke: color, class: "colour" } : { class: "faint" };
        plot.line(i, low, i, high, { ...style, "stroke-width": 2 });
      });
      plot.line(-1, 0, pairs.length, 0, { class: "ink" });
      return `${name} ${below + above}`;
    });
    const total = cell[data.methods[0].key][0].length;
    parts.status.textContent =
      `Misses in ${total} data sets, where about ${Math.round(total * (1 - level()))} are promised: ` +
      `${counts.join(", ")}. Each interval is measured from its own true squared error.`;
  }
  draw();
});
