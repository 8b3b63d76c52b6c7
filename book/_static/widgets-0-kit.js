// What the interactive figures share. Each draws results that the build computed.
window.cvcKit = (() => {
  const SVG = "http://www.w3.org/2000/svg";
  let nextId = 0;

  function add(parent, tag, attributes = {}, text = undefined) {
    const isShape = tag === "svg" || parent.namespaceURI === SVG;
    const node = isShape ? document.createElementNS(SVG, tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    if (text !== undefined) node.textContent = text;
    return parent.appendChild(node);
  }

  function roundTicks([low, high], most) {
    const rough = (high - low) / most;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    const ticks = [];
    for (let k = Math.ceil(low / step); k * step <= high; k++) {
      ticks.push([
        k * step,
        (+(k * step).toPrecision(6)).toLocaleString("en-US").replace("-", "−"),
      ]);
    }
    return ticks;
  }

  // A plot as wide as its parent, in real pixels, so that its text is the same size everywhere.
  function chart(parent, { x, y, height, alt, xLabel, yTicks = roundTicks(y, 4), left = 44 }) {
    const width = parent.clientWidth;
    const svg = add(parent, "svg", { width, height, role: "img", "aria-label": alt });
    const [right, top, bottom] = [width - 8, 8, height - (xLabel ? 40 : 8)];
    const share = (value, [from, to]) => Math.min(Math.max((value - from) / (to - from), 0), 1);
    const px = (value) => left + share(value, x) * (right - left);
    const py = (value) => bottom - share(value, y) * (bottom - top);
    const write = (atX, atY, text, anchor = "middle") =>
      add(svg, "text", { x: atX, y: atY, "text-anchor": anchor }, text);
    const plot = {
      unit: (right - left) / (x[1] - x[0]),
      line: (x1, y1, x2, y2, style = {}) =>
        add(svg, "line", { x1: px(x1), y1: py(y1), x2: px(x2), y2: py(y2), ...style }),
      dot: (atX, atY, style) => add(svg, "circle", { cx: px(atX), cy: py(atY), r: 2.5, ...style }),
      curve: (xs, ys, style) =>
        add(svg, "polyline", { points: xs.map((v, i) => `${px(v)},${py(ys[i])}`), ...style }),
      text: (atX, atY, text, anchor) => write(px(atX), py(atY) + 5, text, anchor),
    };
    for (const [value, label] of yTicks) {
      plot.line(x[0], value, x[1], value, { class: "grid" });
      write(left - 6, py(value) + 5, label, "end");
    }
    if (xLabel) {
      for (const [value, label] of roundTicks(x, 5)) write(px(value), bottom + 17, label);
      write((left + right) / 2, height - 4, xLabel);
    }
    return plot;
  }

  // Intervals as multiples of their true errors, on one logarithmic scale. Misses are coloured.
  function intervals(parent, pairs, { color, height, slots = pairs.length, reach, yTicks, alt }) {
    const plot = chart(parent, { x: [-1, slots], y: [-reach, reach], height, yTicks, alt });
    for (const [index, [low, high]] of pairs.entries()) {
      const style = low > 1 || high < 1 ? mark(color) : { class: "faint" };
      const [from, to] = [low, high].map((end) => Math.log2(Math.max(end, 1e-9)));
      plot.line(index, from, index, to, {
        ...style,
        "stroke-width": Math.min(0.62 * plot.unit, 5),
      });
    }
    plot.line(-1, 0, slots, 0, { class: "ink" });
  }

  // Panels that sit side by side can afford more height than ones that are stacked.
  const grown = (height) => (innerWidth >= 760 ? 1.5 : 1) * height;
  const mark = (color) => ({ class: "colour", style: `color: ${color}` });

  // `build` adds controls, and returns a function that draws everything from their present state.
  function define(name, title, build) {
    for (const widget of document.querySelectorAll(`.cvc-widget[data-widget="${name}"]`)) {
      const live = add(widget, "div", { class: "cvc-live", role: "group", "aria-label": title });
      add(live, "p", { class: "cvc-title" }, title);
      const controls = add(live, "div", { class: "cvc-controls" });
      const picture = add(live, "div", { class: "cvc-panels" });
      const status = add(live, "p", { class: "cvc-status", role: "status" });
      const updates = [];

      function slider(label, values, start, describe = String) {
        const row = add(controls, "div", { class: "cvc-slider" });
        const id = `cvc-control-${nextId++}`;
        add(row, "label", { for: id }, label);
        const range = { min: 0, max: values.length - 1, value: start, autocomplete: "off" };
        const input = add(row, "input", { id, type: "range", ...range });
        const shown = add(row, "span", { "aria-hidden": "true" });
        updates.push(() => {
          shown.textContent = describe(values[input.value]);
          input.setAttribute("aria-valuetext", shown.textContent);
        });
        input.addEventListener("input", refresh);
        return () => values[input.value];
      }

      function button(label, onPress, isEnabled) {
        const element = add(controls, "button", { type: "button", autocomplete: "off" }, label);
        updates.push(() => {
          element.disabled = !isEnabled();
        });
        element.addEventListener("click", () => {
          onPress();
          refresh();
        });
      }

      // All are made before any is measured, since each takes width from the others.
      function panels(headings) {
        picture.replaceChildren();
        return headings.map((heading) => {
          const panel = add(picture, "div");
          add(panel, "p", {}, heading);
          return panel;
        });
      }

      function refresh() {
        for (const update of updates) update();
        status.textContent = draw();
      }

      const data = JSON.parse(widget.querySelector("script").textContent);
      const draw = build(data, { slider, button, panels });
      widget.classList.add("cvc-ready");
      refresh();
      addEventListener("resize", refresh);
      addEventListener("pageshow", refresh); // going back may have moved the sliders
    }
  }

  const dollars = (amount) => `$${Math.round(amount).toLocaleString("en-US")}`;
  const extent = (values) =>
    values.reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [Infinity, -Infinity]);
  function rate(share, total) {
    const error = Math.sqrt((share * (1 - share)) / total);
    return `${(100 * share).toFixed(1)}\u00a0±\u00a0${(100 * error).toFixed(1)}%`;
  }
  return { add, chart, define, dollars, extent, grown, intervals, mark, rate };
})();
