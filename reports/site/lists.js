// What to fix today, and the list of all findings. data.js has them the most urgent first.
"use strict";

const PAGE_ROWS = 100, GROUPS = 12, GROUP_ROWS = 4, NEWS_ROWS = 15;
const STATES = ["regressed", "new", "known", "flaky", "fixed", "duplicate", "wont-fix"];
const SEVERITIES = ["critical", "high", "medium", "low"];
const FILTERS = ["severity", "state", "place", "needs", "symptom", "verdict", "backend"];
const LABELS = { place: "culprit", needs: "need" };
const COLUMNS = [
  ["id", "Finding"], ["urgency", "Severity"], ["state", "State"], ["headline", "What is wrong"],
  ["place", "Culprit"], ["backend", "Backend"], ["hits", "Hits"],
];

const isOpen = (finding) => STATES.indexOf(finding.state) < STATES.indexOf("fixed") && !finding.suppressed;
const findingLink = (finding, text) => html("a", { href: `#/finding/${encodeURIComponent(finding.id)}` }, text);
const listLink = (choices) => `#/findings?${new URLSearchParams(choices)}`;

function findingsTable(findings, heading = ([, label]) => label) {
  return table(COLUMNS.map(heading), findings.map((finding) => [
    findingLink(finding, finding.id), badge(finding.severity),
    [badge(finding.state), finding.suppressed && badge("suppressed"), finding.verdict !== "bug" && badge(finding.verdict)],
    [shorten(finding.headline, 170), finding.symptom.endsWith("error") && note(shorten(finding.words, 120))],
    finding.place, finding.backend, number(finding.hits),
  ]), { class: "findings" });
}

// One fix often cures several findings of a pass, and one person knows that pass.
function culpritCards(open) {
  const groups = grouped(open, (finding) => JSON.stringify([finding.backend, finding.place]));
  const card = (group) => {
    const [{ backend, place }] = group, all = listLink({ backend, place });
    return html("figure", { class: "culprit" },
      html("figcaption", {}, html("a", { href: all }, place), html("span", { class: "note" }, ` ${backend}`)),
      html("ul", {}, group.slice(0, GROUP_ROWS).map((finding) => html("li", {},
        badge(finding.severity),
        html("span", {}, findingLink(finding, shorten(finding.headline, 170)), " ",
          ["new", "regressed"].includes(finding.state) && badge(finding.state))))),
      group.length > GROUP_ROWS && note(html("a", { href: all }, `and ${number(group.length - GROUP_ROWS)} more`)));
  };
  return [
    html("div", { class: "figures" }, [...groups.values()].slice(0, GROUPS).map(card)),
    groups.size > GROUPS && note(html("a", { href: "#/findings" }, `${number(groups.size - GROUPS)} more passes and kernels have open findings`)),
  ];
}

function overviewPage({ findings, nights, corpus }) {
  const night = nights.at(-1);
  if (!night) return note("Nothing has run yet. Start with: harness fuzz");
  const changed = (state) =>
    findings.filter((f) => f.state === state && f.since === nights.length && !f.suppressed);
  const news = (state, heading) => {
    const list = changed(state);
    return list.length > 0 && section(heading, findingsTable(list.slice(0, NEWS_ROWS)),
      list.length > NEWS_ROWS && note(html("a", { href: listLink({ state }) }, `All ${number(list.length)}`)));
  };
  const open = findings.filter(isOpen);
  const backslid = corpus.filter((each) => each.state === "regressed");
  return [
    html("h1", {}, "What to fix today"),
    note(`Last night: ${moment(night.started)} UTC · ${night.builds} · ${number(night.cases)} cases`),
    night.processors && note(`On ${night.processors}`),
    tiles([
      ...SEVERITIES.slice(0, 2).map((severity) =>
        [severity, open.filter((finding) => finding.severity === severity).length, listLink({ severity })]),
      ["open in all", open.length, "#/findings"],
      ...["regressed", "new", "fixed"].map((state) => [state, changed(state).length, listLink({ state })]),
    ]),
    news("regressed", "Regressed last night"),
    backslid.length > 0 && section("Corpus cases that fail again",
      table(["Case"], backslid.map((each) => [each.name]))),
    open.length ? section("The most urgent, by culprit", culpritCards(open)) : note("No finding is open."),
    news("new", "New last night"),
    news("fixed", "Fixed last night"),
  ];
}

function selectFindings(findings, query) {
  const words = (query.get("search") ?? "").toLowerCase().split(/\s+/);
  const filters = FILTERS.filter((key) => query.get(key));
  const key = query.get("sort") ?? "urgency", sign = query.get("down") ? -1 : 1;
  const rank = (finding) => (key === "state" ? STATES.indexOf(finding.state) : finding[key]);
  return findings
    .filter((finding) => filters.every((filter) => [finding[filter]].flat().includes(query.get(filter))))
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
    const current = (query.get("sort") ?? "urgency") === key, down = current ? !query.get("down") : key === "hits";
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
    html("select", { "aria-label": LABELS[key] ?? key, change: (event) => choose({ [key]: event.target.value }) },
      html("option", { value: "" }, `Any ${LABELS[key] ?? key}`),
      [...new Set([...findings.flatMap((finding) => finding[key]), query.get(key)])].filter(Boolean).sort()
        .map((value) => html("option", { selected: value === query.get(key) && "" }, value)));
  draw();
  return [
    html("h1", {}, "Findings"),
    html("div", { class: "controls" },
      html("input", {
        type: "search", placeholder: "Search operators, passes, messages", "aria-label": "search",
        value: query.get("search"), input: (event) => choose({ search: event.target.value }),
      }),
      FILTERS.map(filter)),
    results,
  ];
}
