// Last night's changes, and the list of all findings.
"use strict";

const PAGE_ROWS = 100;
const STATES = ["regressed", "new", "known", "flaky", "fixed", "duplicate", "wont-fix"];
const COLUMNS = [
  ["id", "Finding"], ["state", "State"], ["verdict", "Verdict"], ["backend", "Backend"],
  ["symptom", "Symptom"], ["ops", "Operators"], ["cause", "Culprit or message"], ["hits", "Hits"],
];

function findingsTable(findings, heading = ([, label]) => label) {
  return table(COLUMNS.map(heading), findings.map((finding) => [
    html("a", { href: `#/finding/${encodeURIComponent(finding.id)}` }, finding.id),
    [badge(finding.state), finding.suppressed && badge("suppressed")],
    finding.verdict, finding.backend, finding.symptom, shorten(finding.ops, 60),
    shorten(finding.cause, 110), number(finding.hits),
  ]), { class: "findings" });
}

function overviewPage({ findings, nights, corpus }) {
  const night = nights.at(-1);
  if (!night) return note("Nothing has run yet. Start with: harness fuzz");
  const changed = (state) =>
    findings.filter((f) => f.state === state && f.since === nights.length && !f.suppressed);
  const changes = ["regressed", "new", "fixed"].map((state) => [state, changed(state)]);
  const open = findings.filter((finding) => STATES.indexOf(finding.state) < STATES.indexOf("fixed"));
  const backslid = corpus.filter((each) => each.state === "regressed");
  const link = (state) => `#/findings?state=${state}`;
  return [
    html("h1", {}, "Last night"),
    note(`${moment(night.started)} UTC · ${night.builds} · ${number(night.cases)} cases`),
    night.processors && note(`On ${night.processors}`),
    tiles([
      ...changes.map(([state, list]) => [state, list.length, link(state)]),
      ["open in all", open.length, "#/findings"],
    ]),
    backslid.length > 0 && section("Corpus cases that fail again",
      table(["Case"], backslid.map((each) => [each.name]))),
    changes.map(([state, list]) => list.length > 0 && section(
      state[0].toUpperCase() + state.slice(1),
      findingsTable(list.slice(0, 15)),
      list.length > 15 && note(html("a", { href: link(state) }, `All ${number(list.length)}`)))),
    changes.every(([, list]) => !list.length) && note("No finding has changed its state."),
  ];
}

function selectFindings(findings, query) {
  const words = (query.get("search") ?? "").toLowerCase().split(/\s+/);
  const filters = ["state", "verdict", "backend", "symptom"].filter((key) => query.get(key));
  const key = query.get("sort") ?? "state", sign = query.get("down") ? -1 : 1;
  const rank = (finding) => (key === "state" ? STATES.indexOf(finding.state) : finding[key]);
  return findings
    .filter((finding) => filters.every((filter) => finding[filter] === query.get(filter)))
    .filter((finding) => words.every((word) => finding.searched.includes(word)))
    .sort((a, b) => sign * ((rank(a) > rank(b)) - (rank(a) < rank(b))));
}

// The choices are kept in the address, so that a view can be linked to.
function findingsPage({ findings }, query) {
  const results = html("div");
  let shown = PAGE_ROWS;
  const choose = (changes) => {
    for (const [key, value] of Object.entries(changes)) {
      if (value) query.set(key, value);
      else query.delete(key);
    }
    history.replaceState(null, "", `#/findings?${query}`);
    shown = PAGE_ROWS;
    draw();
  };
  const heading = ([key, label]) => {
    const current = query.get("sort") === key, down = current ? !query.get("down") : key === "hits";
    return html("button", { click: () => choose({ sort: key, down: down ? "1" : "" }) },
      label, current && (down ? " ↑" : " ↓"));
  };
  const draw = () => {
    const selected = selectFindings(findings, query);
    results.replaceChildren(html("div", {},
      note(`${number(selected.length)} of ${number(findings.length)}`),
      findingsTable(selected.slice(0, shown), heading),
      selected.length > shown &&
        html("button", { class: "button", click: () => { shown *= 3; draw(); } }, "Show more")));
  };
  const filter = (key) =>
    html("select", { "aria-label": key, change: (event) => choose({ [key]: event.target.value }) },
      html("option", { value: "" }, `Any ${key}`),
      [...new Set([...findings.map((finding) => finding[key]), query.get(key)])].filter(Boolean).sort()
        .map((value) => html("option", { selected: value === query.get(key) && "" }, value)));
  draw();
  return [
    html("h1", {}, "Findings"),
    html("div", { class: "controls" },
      html("input", {
        type: "search", placeholder: "Search operators, passes, messages", "aria-label": "search",
        value: query.get("search"), input: (event) => choose({ search: event.target.value }),
      }),
      ["state", "verdict", "backend", "symptom"].map(filter)),
    results,
  ];
}
