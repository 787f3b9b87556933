// Chooses the page from the address. data.js calls start.
"use strict";

const PAGES = new Map([
  ["findings", findingsPage], ["trends", trendsPage], ["coverage", coveragePage],
  ["conformance", conformancePage], ["scoreboard", scoreboardPage], ["portability", portabilityPage],
]);

function show(data) {
  const [path, query] = location.hash.split("?");
  const [, name = "", id = ""] = path.split("/");
  const page = name === "finding"
    ? findingPage(data, decodeURIComponent(id))
    : (PAGES.get(name) ?? overviewPage)(data, new URLSearchParams(query));
  document.querySelector("main").replaceChildren(html("div", {}, page));
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name === "finding" ? "findings" : name}` ? "page" : null;
  }
  scrollTo(0, 0);
}

function start(data) {
  data.findings.forEach((finding, place) => {
    finding.urgency = place;
    finding.searched = [
      finding.id, finding.aliases, finding.ops, finding.headline, finding.place, finding.words, finding.needs,
      finding.backend, finding.symptom,
    ].join(" ").toLowerCase();
  });
  addEventListener("hashchange", () => show(data));
  show(data);
}
