// Two intervals that promise 90%, on the same data sets, and their misses piling up.
cvcKit.define("promise", "Both promise to miss one time in ten. Count the misses.", (data, kit) => {
  const { chart, grown, intervals, mark } = cvcKit;
  const total = data.methods[0].ends.length;
  const START = Math.min(100, total);
  const misses = (method, count) =>
    method.ends.slice(0, count).filter(([low, high]) => low > 1 || high < 1).length;
  const most = Math.max(total / 10, ...data.methods.map((method) => misses(method, total)));
  let count = START;

  for (const more of [10, 100]) {
    const tryMore = () => {
      count = Math.min(count + more, total);
    };
    kit.button(`Try ${more} more`, tryMore, () => count < total);
  }
  const restart = () => {
    count = START;
  };
  kit.button("Start again", restart, () => count > START);

  return () => {
    const tallies = data.methods.map((method) => misses(method, count));
    const headings = data.methods.map(({ name }, i) => `${name}: ${tallies[i]} of ${count} miss`);
    for (const [index, panel] of kit.panels(headings).entries()) {
      const { ends, color } = data.methods[index];
      const latest = ends.slice(count - START, count);
      const look = { color, height: grown(120), reach: 0.6, yTicks: [[0, "Truth"]] };
      intervals(panel, latest, { ...look, alt: "The latest intervals around the truth" });

      const columns = Math.ceil(most / 2) + 1;
      const layout = { x: [-1, columns], y: [-1.9, 1.6], height: 62, yTicks: [[0.5, "Misses"]] };
      const pile = chart(panel, { ...layout, alt: headings[index] });
      const dot = { ...mark(color), r: Math.min(0.45 * pile.unit, 5) };
      for (let n = 0; n < tallies[index]; n++) pile.dot(Math.floor(n / 2), n % 2, dot);
      const promised = count / 20 - 0.5;
      pile.line(promised, -0.8, promised, 1.6, { class: "ink", "stroke-dasharray": "3 2" });
      pile.text(promised, -1.6, `${Math.round(count / 10)} promised`, "middle");
    }
    return (
      "Each bar is the interval from one simulated data set, and should cross the line. " +
      `After ${count} data sets, ${tallies.join(" and ")} do not.`
    );
  };
});
