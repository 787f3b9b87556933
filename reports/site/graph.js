// Draws a small graph in layers, from its inputs at the top to its outputs.
"use strict";

const BOX_HEIGHT = 28, LAYER_HEIGHT = 58, BOX_GAP = 12, LETTER_WIDTH = 7.3;

function layOut(graph) {
  const boxes = [], producers = new Map();
  const add = (kind, label, text, sources) => {
    const layer = Math.max(0, ...sources.map((source) => source.layer + 1));
    label = shorten(label, 28);
    boxes.push({ kind, label, text, sources, layer, width: label.length * LETTER_WIDTH + 22 });
    return boxes.at(-1);
  };
  const source = (name) => {
    const kind = graph.constants.includes(name) ? "constant" : "input";
    if (!producers.has(name)) producers.set(name, add(kind, name, kind, []));
    return producers.get(name);
  };
  for (const node of graph.nodes) {
    const box = add("node", node.op, node.text, node.inputs.map(source));
    for (const name of node.outputs) producers.set(name, box);
  }
  for (const name of graph.outputs) add("output", name, "output", [source(name)]);
  // A leaf sits just above its first reader.
  for (const box of boxes.filter((each) => !each.sources.length)) {
    const readers = boxes.filter((reader) => reader.sources.includes(box));
    if (readers.length) box.layer = Math.min(...readers.map((reader) => reader.layer)) - 1;
  }
  const widths = [];
  for (const box of boxes) {
    box.x = widths[box.layer] ?? 0;
    widths[box.layer] = box.x + box.width + BOX_GAP;
  }
  const width = Math.max(1, ...widths.filter(Boolean));
  for (const box of boxes) {
    box.x += (width - widths[box.layer] + BOX_GAP + box.width) / 2;
    box.y = box.layer * LAYER_HEIGHT + 2;
  }
  return { boxes, width, height: widths.length * LAYER_HEIGHT - 24 };
}

function drawEdge(from, to, index) {
  const x = to.x + ((index + 1) / (to.sources.length + 1) - 0.5) * to.width * 0.6;
  const y = from.y + BOX_HEIGHT, middle = (y + to.y) / 2;
  // An edge that skips a layer goes round the boxes in it.
  const bow = to.layer - from.layer > 1 ? (x < to.x ? -70 : 70) : 0;
  return svg("path", { d: `M${from.x},${y} C${from.x + bow},${middle} ${x + bow},${middle} ${x},${to.y}` });
}

// Operators that `other` lacks are marked.
function drawGraph(caption, graph, other) {
  const { boxes, width, height } = layOut(graph);
  const changed = (box) =>
    box.kind === "node" && other && !other.nodes.some((node) => node.text === box.text);
  const drawBox = (box) =>
    svg("g", { class: changed(box) ? "node changed" : box.kind },
      svg("title", {}, box.text),
      svg("rect", {
        x: box.x - box.width / 2, y: box.y, width: box.width, height: BOX_HEIGHT,
        rx: box.kind === "node" ? 5 : 14,
      }),
      svg("text", { x: box.x, y: box.y + 18 }, box.label));
  return html("figure", {},
    html("figcaption", {}, caption),
    svg("svg", { class: "graph", viewBox: `-30 0 ${width + 60} ${height}`, width: width + 60, role: "img" },
      boxes.map((box) => box.sources.map((from, index) => drawEdge(from, box, index))),
      boxes.map(drawBox)),
    html("pre", {}, graph.lines.join("\n")));
}
