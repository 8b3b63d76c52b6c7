// What the interactive figures share. Each draws results that the build computed.
window.cvcKit = (() => {
  const SVG = "http://www.w3.org/2000/svg";
  const WIDTH = 380;
  let nextId = 0;

  function add(parent, tag, attributes = {}, text) {
    const isShape = tag === "svg" || parent.namespaceURI === SVG;
    const node = isShape ? document.createElementNS(SVG, tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    if (text !== undefined) node.textContent = text;
    return parent.appendChild(node);
  }

  function ticks([low, high]) {
    const rough = (high - low) / 5;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    const values = [];
    for (let k = Math.ceil(low / step); k * step <= high; k++) values.push(+(k * step).toPrecision(6));
    return values;
  }

  // A plot with axes; an axis without a label gets no ticks.
  function chart(parent, { x, y, xLabel, yLabel, height, alt }) {
    const svg = add(parent, "svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": alt });
    const [left, right, top, bottom] = [52, WIDTH - 12, 22, height - (xLabel ? 38 : 6)];
    const clamp = (value, [from, to]) => Math.min(Math.max((value - from) / (to - from), 0), 1);
    const px = (value) => left + clamp(value, x) * (right - left);
    const py = (value) => bottom - clamp(value, y) * (bottom - top);
    const write = (atX, atY, text, anchor = "middle") =>
      add(svg, "text", { x: atX, y: atY, "text-anchor": anchor }, text);
    const plot = {
      line: (x1, y1, x2, y2, style = {}) =>
        add(svg, "line", { x1: px(x1), y1: py(y1), x2: px(x2), y2: py(y2), ...style }),
      dot: (atX, atY, style) => add(svg, "circle", { cx: px(atX), cy: py(atY), r: 2.5, ...style }),
      curve: (xs, ys, style) =>
        add(svg, "polyline", { points: xs.map((v, i) => `${px(v)},${py(ys[i])}`).join(" "), ...style }),
      text: (atX, atY, text, anchor) => write(px(atX), py(atY) + 4, text, anchor),
    };
    for (const value of yLabel ? ticks(y) : []) {
      plot.line(x[0], value, x[1], value, { class: "grid" });
      write(left - 6, py(value) + 4, value.toLocaleString("en-US"), "end");
    }
    for (const value of xLabel ? ticks(x) : []) write(px(value), bottom + 16, value.toLocaleString("en-US"));
    if (xLabel) write((left + right) / 2, height - 4, xLabel);
    if (yLabel) write(0, 12, yLabel, "start");
    return plot;
  }

  function slider(parent, name, attributes, describe, onChange) {
    const row = add(parent, "div", { class: "cvc-slider" });
    const id = `cvc-control-${nextId++}`;
    add(row, "label", { for: id }, name);
    const input = add(row, "input", { id, type: "range", ...attributes });
    const shown = add(row, "span", { "aria-hidden": "true" });
    const sync = () => {
      shown.textContent = describe(+input.value);
      input.setAttribute("aria-valuetext", shown.textContent);
    };
    input.addEventListener("input", () => (sync(), onChange()));
    sync();
    return input;
  }

  function button(parent, name, onPress) {
    add(parent, "button", { type: "button" }, name).addEventListener("click", onPress);
  }

  // `build` gets the data and three empty places: controls, a live sentence, and the picture.
  function define(name, title, build) {
    for (const widget of document.querySelectorAll(`.cvc-widget[data-widget="${name}"]`)) {
      const live = add(widget, "div", { class: "cvc-live", role: "group", "aria-label": title });
      add(live, "p", { class: "cvc-title" }, title);
      const controls = add(live, "div", { class: "cvc-controls" });
      const picture = add(live, "div");
      const status = add(live, "p", { class: "cvc-status", role: "status" });
      build(JSON.parse(widget.querySelector("script").textContent), { controls, status, picture });
      widget.classList.add("cvc-ready");
    }
  }

  const dollars = (amount) => `$${Math.round(amount).toLocaleString("en-US")}`;
  const extent = (values) => values.reduce(([a, b], v) => [Math.min(a, v), Math.max(b, v)], [Infinity, -Infinity]);
  return { add, button, chart, define, dollars, extent, slider };
})();
