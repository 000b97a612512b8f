// Shows the report. Its strings come from modules and file names, so they only ever become text nodes.
"use strict";

const ROWS_IN_PAGE = 100;
const BARS_IN_CHART = 8;
const MEASURES = [["bytes", "Size", formatBytes], ["instructions", "Instructions", formatCount],
                  ["peak_live", "Peak live values", formatCount]];

const byId = id => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const numberFormat = new Intl.NumberFormat("en", {maximumFractionDigits: 1});
const collator = new Intl.Collator("en", {numeric: true});

// Elements and numbers

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) made.append(child);
  return made;
}

const span = (className, text) => element("span", {className}, text);
const card = (title, ...children) => element("section", {}, element("h2", {}, title), children);
const list = items => element("ul", {}, items.map(item => element("li", {}, item)));

function formatCount(count) {
  return numberFormat.format(count);
}

function inUnits(value, step, units) {
  const power = Math.max(0, units.findLastIndex((_, index) => value >= step ** index));
  return `${formatCount(value / step ** power)} ${units[power]}`;
}

function formatBytes(bytes) {
  return inUnits(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);
}

const formatTime = microseconds => inUnits(microseconds, 1000, ["\u00B5s", "ms", "s"]);
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const change = (before, after) => (after - before) / Math.max(before, 1);

// Promotion moves values out of memory, so more live values than before are no loss.
function formatChange(share, key) {
  if (share === 0) return span("faint", "0%");
  const verdict = key === "peak_live" ? "faint" : share < 0 ? "good" : "bad";
  return span(verdict, `${share < 0 ? "\u2212" : "+"}${Math.abs(100 * share).toFixed(1)}%`);
}

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const succeeded = module => module.error === undefined;
const removedCount = module => sum(Object.values(module.removed), places => places.length);

/** Adds up the [name, count] pairs that `entries` gives for each module. The greatest comes first. */
function tally(modules, entries) {
  const counts = new Map();
  for (const module of modules) {
    for (const [name, count] of entries(module)) counts.set(name, (counts.get(name) ?? 0) + count);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

// Charts

function bar(className, extent, size) {
  const made = element("div", {className: `bar ${className}`});
  made.style[extent] = size;
  return made;
}

/** A row has a label, a text, and one value or the two of before and after. */
function barChart(rows) {
  if (rows.length === 0) return span("faint", "None.");
  const longest = Math.max(1, ...rows.flatMap(row => row.values));
  return element("div", {className: "bars"}, rows.map(({label, hint = "", values, text}) => [
    element("span", {title: hint}, label),
    element("div", {}, values.map((value, index) =>
      bar(index < values.length - 1 ? "before" : "", "width", `${100 * value / longest}%`))),
    element("span", {}, text),
  ]));
}

function countChart(counts) {
  return barChart(counts.map(([label, count]) =>
    ({label, hint: report.summaries[label], values: [count], text: formatCount(count)})));
}

function classChart(modules) {
  const rows = Object.keys(report.totals.before.classes).map(label => {
    const values = ["before", "after"].map(when => sum(modules, module => module[when].classes[label]));
    return {label, values, text: values.map(formatCount).join(" \u2192 ")};
  });
  return card("Instructions by class, before and after", barChart(rows.filter(row => row.values.some(Boolean))));
}

function histogram(modules) {
  const bins = Array.from({length: 10}, (_, index) => ({label: `\u2264${10 * index + 10}%`, count: 0}));
  const grown = {label: "more", count: 0, className: "bad"};
  for (const {before, after} of modules) {
    const tenths = Math.ceil(10 * after.instructions / Math.max(before.instructions, 1));
    ++(bins[Math.max(tenths - 1, 0)] ?? grown).count;
  }
  bins.push(grown);
  const tallest = Math.max(1, ...bins.map(bin => bin.count));
  const columns = bins.map(({label, count, className = ""}) => element("div", {className},
    count ? formatCount(count) : "", bar("", "height", `${140 * count / tallest}px`), span("faint", label)));
  return card("Modules by the share of instructions left", element("div", {className: "histogram"}, columns));
}

function showOverview(modules) {
  const figure = (title, value, aside, note) =>
    card(title, element("strong", {}, value), aside, element("p", {className: "faint"}, note));
  const time = sum(modules, module => module.microseconds);
  byId("figures").replaceChildren(
    ...MEASURES.map(([key, title, format]) => {
      const [before, after] = ["before", "after"].map(when => sum(modules, module => module[when][key]));
      const note = key === "peak_live" && modules.length > 1 ? ", summed over modules" : "";
      return figure(title, format(after), formatChange(change(before, after), key), `from ${format(before)}${note}`);
    }),
    figure("Time", formatTime(time), "", `for ${counted(modules.length, "module")}`));

  // A lone module's row is open, and says all that these would.
  if (report.modules.length === 1) return;
  const fired = tally(modules, module => Object.entries(module.transformations));
  const reasons = tally(modules, module => module.remarks.map(each => [`${each.kind}: ${each.reason}`, each.copies]));
  byId("charts").replaceChildren(
    classChart(modules), histogram(modules),
    card("Transformations that fired most", countChart(fired.slice(0, BARS_IN_CHART))),
    card("Why loops and arrays stayed", countChart(reasons.slice(0, BARS_IN_CHART))));
}

// One module's details

function describeRemark({kind, message, variable, function: inFunction, file, line, copies}) {
  const what = kind === "loop" ? ["A loop"] : variable ? [element("code", {}, variable)] : ["An array"];
  return [
    line === undefined ? [] : [element("code", {className: "faint"}, `${file}:${line}`), element("br", {})],
    what, inFunction ? [" in ", element("code", {}, inFunction)] : [],
    ` was not ${kind === "loop" ? "unrolled" : "promoted"}: ${message}.`,
    copies > 1 ? span("faint", ` (${formatCount(copies)}\u00A0times)`) : [],
  ];
}

function describePlace(kind, {name, ...numbers}) {
  const where = Object.entries(numbers).map(([key, number]) => `${key.replace("_", "-")} ${number}`).join(", ");
  return [`${kind} `, element("code", {}, name), " ", span("faint", where)];
}

function details(module) {
  if (!succeeded(module)) return element("p", {className: "bad"}, module.error);
  const listCard = (title, items) => items.length ? card(title, list(items)) : [];
  const countCard = (title, key) => {
    const counts = tally([module], () => Object.entries(module[key]));
    return counts.length ? card(title, countChart(counts)) : [];
  };
  const removed = [["Binding", "bindings"], ["Input", "inputs"], ["Output", "outputs"]]
    .flatMap(([kind, key]) => module.removed[key].map(place => describePlace(kind, place)));
  return element("div", {className: "details"},
    classChart([module]),
    listCard("Warnings", module.warnings),
    listCard("Loops and arrays that stayed", module.remarks.map(describeRemark)),
    listCard("Removed from the interface", removed),
    countCard("Transformations", "transformations"),
    countCard("Algebraic rules", "rules"));
}

// The table

const NAME = {id: "name", title: "Module"};
const COLUMNS = [
  ...MEASURES.flatMap(([key, , format]) => [
    {id: `${key}-before`, title: "before", value: module => module.before[key], format},
    {id: `${key}-after`, title: "after", value: module => module.after[key], format},
    {id: `${key}-change`, title: "change", value: module => change(module.before[key], module.after[key]),
     format: share => formatChange(share, key)},
  ]),
  {id: "time", title: "Time", value: module => module.microseconds, format: formatTime},
  {id: "removed", title: "Removed", value: removedCount, format: formatCount},
  {id: "remarks", title: "Remarks", value: module => module.remarks.length + module.warnings.length,
   format: formatCount},
];

const byName = [...report.modules].sort((a, b) => collator.compare(a.name, b.name));
const view = {matches: byName, rows: [], column: NAME, descending: false};

function moduleRow(module) {
  const name = element("button", {ariaExpanded: "false"}, module.name);
  const cells = succeeded(module)
    ? COLUMNS.map(column => element("td", {}, column.format(column.value(module))))
    : element("td", {colSpan: COLUMNS.length, className: "bad"}, "failed");
  const row = element("tr", {className: "module"}, element("td", {}, name), cells);
  row.onclick = () => {
    const opens = name.ariaExpanded === "false";
    name.ariaExpanded = String(opens);
    if (!opens) return row.nextSibling.remove();
    row.after(element("tr", {className: "opened"}, element("td", {colSpan: COLUMNS.length + 1}, details(module))));
  };
  return row;
}

function showPage(page) {
  const first = page * ROWS_IN_PAGE;
  const shown = view.rows.slice(first, first + ROWS_IN_PAGE);
  byId("rows").replaceChildren(...shown.map(moduleRow));
  if (view.rows.length === 1) byId("rows").firstChild.click();
  const turn = (id, label, to) => element("button",
    {id, disabled: to < 0 || to * ROWS_IN_PAGE >= view.rows.length, onclick: () => showPage(to)}, label);
  const place = `${formatCount(first + 1)} to ${formatCount(first + shown.length)} of ${formatCount(view.rows.length)}`;
  const pager = [turn("previous", "Previous", page - 1), place, turn("next", "Next", page + 1)];
  byId("pages").replaceChildren(...(view.rows.length > ROWS_IN_PAGE ? pager : shown.length ? [] : ["No modules."]));
}

/** Failures come first in any order, so that no page hides them. */
function showTable() {
  const {column, descending} = view;
  const sorted = view.matches.filter(succeeded);
  if (column !== NAME) sorted.sort((a, b) => (descending ? -1 : 1) * (column.value(a) - column.value(b)));
  else if (descending) sorted.reverse();
  view.rows = view.matches.filter(module => !succeeded(module)).concat(sorted);
  for (const {id} of [NAME, ...COLUMNS]) {
    byId(id).ariaSort = id !== column.id ? null : descending ? "descending" : "ascending";
  }
  showPage(0);
}

function showColumns() {
  const sortBy = column => {
    view.descending = view.column === column ? !view.descending : column !== NAME;
    view.column = column;
    showTable();
  };
  byId("columns").append(
    element("tr", {}, element("th", {}), MEASURES.map(([, title]) => element("th", {colSpan: 3}, title))),
    element("tr", {}, [NAME, ...COLUMNS].map(column =>
      element("th", {id: column.id, onclick: () => sortBy(column)}, element("button", {}, column.title)))));
}

function applyFilter() {
  const wanted = byId("filter").value.trim().toLowerCase();
  view.matches = byName.filter(module =>
    module.name.toLowerCase().includes(wanted) || module.remarks?.some(remark => remark.reason === wanted));
  showOverview(view.matches.filter(succeeded));
  showTable();
}

byId("subtitle").append(counted(report.totals.modules, "module"),
  report.totals.failed ? span("bad", `, ${formatCount(report.totals.failed)} failed`) : "",
  ` \u00B7 hone ${report.hone}`);
byId("filter").hidden = report.modules.length < 2;
byId("filter").oninput = applyFilter;
showColumns();
applyFilter();
