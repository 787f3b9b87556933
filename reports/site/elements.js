// Builds the page from nodes. No markup is ever parsed, so text from a model stays text.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const badge = (word) => html("span", { class: "badge", "data-word": word }, word);
const note = (...text) => html("p", { class: "note" }, text);
const section = (heading, ...body) => html("section", {}, html("h2", {}, heading), body);
const number = (value) => Math.round(value).toLocaleString("en");
const moment = (time) => time.slice(0, 16).replace("T", " ");
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function table(headings, rows, attributes = {}) {
  const row = (tag) => (cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: "scroll" },
    html("table", attributes,
      html("thead", {}, row("th")(headings)),
      html("tbody", {}, rows.map(row("td")))));
}

function tiles(entries) {
  return html("div", { class: "tiles" }, entries.map(([label, value, href]) =>
    html(href ? "a" : "div", { class: "tile", href: href ?? null, "data-word": value ? label : null },
      html("strong", {}, number(value)), label)));
}

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}
