// What was reached, and what conforms.
"use strict";

function total(runs, key) {
  const sums = new Map();
  for (const run of runs) {
    for (const [name, count] of Object.entries(run[key] ?? {})) sums.set(name, (sums.get(name) ?? 0) + count);
  }
  return [...sums];
}

function heatMap(heading, counts, describe) {
  const top = Math.log(1 + Math.max(1, ...counts.map(([, count]) => count)));
  const reached = counts.filter(([, count]) => count).length;
  return section(`${heading}: ${reached} of ${counts.length}`,
    html("div", { class: "map" }, counts.map(([name, count]) =>
      html("a", {
        class: count ? "reached" : "unreached", title: describe(count),
        style: `--heat: ${Math.round((45 * Math.log(1 + count)) / top)}%`,
        href: `#/findings?${new URLSearchParams({ search: name })}`,
      }, name))));
}

function coveragePage({ coverage }) {
  if (!coverage.length) return note("No fuzzing run has ended yet.");
  return [
    html("h1", {}, "Coverage"),
    note(`${moment(coverage[0].started)} UTC · ${coverage[0].builds}. Dashed names were not reached.`),
    heatMap("Passes and rules that fired", total(coverage, "passes"), (count) => (count ? "fired" : "never fired")),
    heatMap("Operators", total(coverage, "operators"), (count) => `${number(count)} nodes`),
  ];
}

const RESULTS = ["passed", "failed", "unsupported"];

const sum = (cells, key) => cells.reduce((count, cell) => count + cell[key], 0);
const resultWord = (cells) => (sum(cells, "failed") ? "fails" : sum(cells, "passed") ? "passes" : "unsupported");

function matrixCell(cells) {
  if (!cells.length) return "";
  const title = [...grouped(cells, (cell) => cell.opset)].sort(([a], [b]) => a - b).map(([opset, own]) =>
    `opset ${opset}: ${RESULTS.map((key) => `${sum(own, key)} ${key}`).join(", ")}`);
  return html("span", { class: "badge", "data-word": resultWord(cells), title: title.join("\n") },
    `${sum(cells, "passed")}/${RESULTS.reduce((count, key) => count + sum(cells, key), 0)}`);
}

function matrixTable(cells) {
  const distinct = (key) => [...new Set(cells.map((cell) => cell[key]))];
  const types = distinct("type");
  return table(["Operator", ...types], distinct("op").map((op) => {
    const row = cells.filter((cell) => cell.op === op);
    return [op, ...types.map((type) => matrixCell(row.filter((cell) => cell.type === type)))];
  }));
}

function gapsSection(coverage) {
  const gaps = new Map();
  for (const gap of coverage.flatMap((run) => run.gaps ?? [])) {
    const key = `${gap.backend}|${gap.title}`;
    gaps.set(key, { ...gap, cases: gap.cases + (gaps.get(key)?.cases ?? 0) });
  }
  const sorted = [...gaps.values()].sort((a, b) => b.cases - a.cases || a.title.localeCompare(b.title));
  return gaps.size > 0 && section(`Gaps: ${gaps.size} ways in which valid models were declined`,
    note("From the last night that fuzzed. A node without a kernel is avoided, so it has few cases or none."),
    table(["Backend", "Refusal", "Cases"], sorted.map((gap) => [
      gap.backend, shorten(gap.is_message ? gap.example : `${gap.title}: ${gap.example}`, 220),
      number(gap.cases),
    ])));
}

function conformancePage({ conformance, corpus, coverage }) {
  const failing = corpus.filter((each) => each.state !== "fixed");
  return [
    html("h1", {}, "Conformance"),
    !conformance.length && note("To add a matrix, run: harness conform DIR -b SPEC --store FILE"),
    conformance.map((run) => [...new Set(run.matrix.map((cell) => cell.backend))].map((backend) =>
      section(backend, note(`${suiteOf(run)} · ${moment(run.started)} UTC. Passed cases of all; point at one for its opsets.`),
        matrixTable(run.matrix.filter((cell) => cell.backend === backend))))),
    corpus.length > 0 && section(`The corpus: ${failing.length} of ${corpus.length} fail`,
      table(["Case", "State"], failing.map((each) => [each.name, badge(each.state)]))),
    gapsSection(coverage),
  ];
}
