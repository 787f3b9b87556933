// Every backend side by side, and where they part ways.
"use strict";

const suiteOf = (run) => run.suite ?? "cases";

// The newest run comes first, and each backend is shown by its newest.
function latestResults(conformance, query) {
  const suites = [...new Set(conformance.map(suiteOf))];
  const suite = suites.includes(query.get("suite")) ? query.get("suite") : suites[0];
  const runs = new Map();
  for (const run of conformance.filter((each) => suiteOf(each) === suite)) {
    for (const { backend } of run.matrix) if (!runs.has(backend)) runs.set(backend, run);
  }
  const backends = [...runs.keys()].sort();
  const cells = backends.flatMap((backend) => runs.get(backend).matrix.filter((cell) => cell.backend === backend));
  return { suites, suite, runs, backends, cells };
}

function chooser(page, query, key, options, chosen = query.get(key)) {
  const change = (event) => {
    query.set(key, event.target.value);
    location.hash = `#/${page}?${query}`;
  };
  return html("select", { "aria-label": key, change },
    options.map(([value, label]) => html("option", { value, selected: value === chosen && "" }, label)));
}

const named = (values) => values.map((value) => [value, value]);
const ofBackend = (cells, backend) => cells.filter((cell) => cell.backend === backend);
const opAndType = (cell) => `${cell.op} ${cell.type}`;
const byName = (groups) => [...groups].sort(([a], [b]) => a.localeCompare(b));
const NO_RESULTS = "To add results, run: harness conform node-tests -b SPEC -b SPEC --store FILE";

function scoreboardPage({ conformance }, query) {
  const { suites, suite, runs, backends, cells } = latestResults(conformance, query);
  if (!cells.length) return [html("h1", {}, "Scoreboard"), note(NO_RESULTS)];
  const type = query.get("type"), types = [...new Set(cells.map((cell) => cell.type))].sort();
  const shown = types.includes(type) ? cells.filter((cell) => cell.type === type) : cells;
  const sideBySide = (heading, key) => table([heading, ...backends], byName(grouped(shown, key)).map(
    ([name, row]) => [name, ...backends.map((backend) => matrixCell(ofBackend(row, backend)))]));
  const ranked = backends.map((backend) => [backend, ofBackend(shown, backend)])
    .sort(([, a], [, b]) => sum(b, "passed") - sum(a, "passed"));
  return [
    html("h1", {}, "Scoreboard"),
    html("div", { class: "controls" },
      chooser("scoreboard", query, "suite", named(suites), suite),
      chooser("scoreboard", query, "type", [["", "Any type"], ...named(types)])),
    table(["Backend", "Passed", "Failed", "Unsupported", "Run (UTC)"], ranked.map(([backend, own]) =>
      [backend, ...RESULTS.map((key) => number(sum(own, key))), moment(runs.get(backend).started)])),
    section("By element type", note("Passed cases of all; point at one for its opsets."),
      sideBySide("Type", (cell) => cell.type)),
    section("By operator", sideBySide("Operator", (cell) => cell.op)),
  ];
}

function partings(cells) {
  return byName(grouped(cells, opAndType)).map(([, row]) => {
    const own = [...grouped(row, (cell) => cell.backend)];
    const those = (word) => own.filter(([, each]) => resultWord(each) === word).map(([backend]) => backend);
    return { ...row[0], passes: those("passes"), fails: those("fails"), declines: those("unsupported") };
  }).filter((row) => row.passes.length && row.fails.length + row.declines.length);
}

function portabilityPage({ conformance, findings }, query) {
  const { suites, suite, cells } = latestResults(conformance, query);
  const open = findings.filter((finding) => finding.verdict === "portability" && isOpen(finding));
  const rows = partings(cells);
  const lines = (backends) => backends.map((backend) => html("div", {}, backend));
  const listed = (heading, chosen) => chosen.length > 0 && section(`${heading}: ${number(chosen.length)}`,
    table(["Operator", "Type", "Passes on", "Fails on", "Declined by"],
      chosen.map((row) => [row.op, row.type, lines(row.passes), lines(row.fails), lines(row.declines)])));
  return [
    html("h1", {}, "Portability"),
    section(`Lawful results that differ: ${number(open.length)}`,
      note("The specification leaves these open, so a model that has one gives other results on another backend."),
      open.length ? findingsTable(open) : note("To look for them, run: harness fuzz -b SPEC -b SPEC")),
    cells.length
      ? html("div", { class: "controls" }, chooser("portability", query, "suite", named(suites), suite))
      : note(NO_RESULTS),
    listed("Right on one backend and wrong on another", rows.filter((row) => row.fails.length)),
    listed("Run by one backend and declined by another", rows.filter((row) => !row.fails.length)),
  ];
}
