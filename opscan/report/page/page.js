// Text from a repository enters the page only as text nodes and attribute values.

const DATA = JSON.parse(document.getElementById("data").textContent);
const MARKS = { built: "✓", registered: "(✓)", "left-out": "△", documented: "○", undecided: "?", no: "–" };
const NOT_REGISTERED = { state: "no" };
const FILTER_NAMES = ["q", "soc", "dtype", "root"];
const ROWS_AT_A_TIME = 100;

const find = (selector) => document.querySelector(selector);
const fields = find("#filter").elements;
const rows = find("#operators tbody");
const dialog = find("#operator");

let language = "en";
let labels = LABELS.en;
let matching = [];
let opened = null;

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Filtering

// So "AddRmsNorm" finds add_rms_norm, and a function's two names find the same operator.
function comparable(name) {
  return name.toLowerCase().replaceAll("_", "").replace(/getworkspacesize$/, "");
}

// A pasted error message has other words too. If it has aclnn names, only they count.
function wordsOf(query) {
  const words = query.match(/aclnn\w+/gi) ?? query.split(/\s+/);
  return words.map(comparable).filter(Boolean);
}

function cellOf(operator, soc) {
  return operator.cells[soc.name] ?? NOT_REGISTERED;
}

function shownSocs() {
  return DATA.socs.filter((soc) => !fields.soc.value || soc.name === fields.soc.value);
}

// A cell whose types are not known stays in the result, and is marked so.
function stateUnderFilter(cell) {
  if (!fields.dtype.value || cell.state === "no") return cell.state;
  // The README does not say which types the kernel has that CANN ships.
  if (cell.state === "documented") return "undecided";
  const accepted = DATA.accepted[cell.accepted];
  if (!accepted) return "undecided";
  const parameters = accepted.definitions.flatMap((definition) => definition.parameters);
  if (parameters.some(([, , , dtypes]) => dtypes.includes(fields.dtype.value))) return cell.state;
  return accepted.is_complete ? "no" : "undecided";
}

function findMatching() {
  const words = wordsOf(fields.q.value);
  const socs = shownSocs();
  const needsChip = fields.soc.value || fields.dtype.value;
  const isNamed = (operator) => words.some((word) => operator.searched.includes(word));
  const hasWord = (operator, word) => operator.searched.some((name) => name.includes(word));
  const hasChip = (operator) => socs.some((soc) => stateUnderFilter(cellOf(operator, soc)) !== "no");

  const found = DATA.operators.filter((operator) => {
    if (fields.root.value && operator.root !== fields.root.value) return false;
    // Who asks for an operator by its whole name wants to see a "no" too.
    if (isNamed(operator)) return true;
    return words.every((word) => hasWord(operator, word)) && (!needsChip || hasChip(operator));
  });
  // The surest answers come first.
  const isSure = (operator) => socs.some((soc) => stateUnderFilter(cellOf(operator, soc)) === "built");
  const rank = (operator) => (isNamed(operator) ? 2 : Number(Boolean(needsChip) && isSure(operator)));
  return found.sort((a, b) => rank(b) - rank(a));
}

// The table

function productOf(soc) {
  return labels.products[soc.product] ?? soc.product ?? soc.name;
}

function fullNameOf(soc) {
  return soc.product ? `${productOf(soc)} (${soc.name})` : soc.name;
}

function stateName(state) {
  return `${MARKS[state]} ${labels.states[state][0]}`;
}

function columnHead(soc) {
  const below = soc.product ? [element("small", {}, soc.name)] : [];
  return element("th", { scope: "col" }, productOf(soc), ...below);
}

function tableCell(cell) {
  const state = stateUnderFilter(cell);
  const name = labels.states[state][0];
  return element("td", { class: state, title: name, "aria-label": name }, MARKS[state]);
}

function tableRow(operator) {
  const category = operator.path.split("/").slice(0, -1);
  const place = [...(DATA.roots.length > 1 ? [operator.root] : []), ...category].join("/");
  // A long name may wrap after an underscore.
  const words = operator.name.split(/(?<=_)/).flatMap((word) => [word, element("wbr", {})]);
  const button = element("button", { type: "button", "aria-haspopup": "dialog" }, ...words);
  const head = element("th", { scope: "row" }, button, element("small", {}, place));
  const cells = shownSocs().map((soc) => tableCell(cellOf(operator, soc)));
  const row = element("tr", {}, head, ...cells);
  row.addEventListener("click", () => openOperator(operator));
  return row;
}

function showMoreRows() {
  const start = rows.children.length;
  rows.append(...matching.slice(start, start + ROWS_AT_A_TIME).map(tableRow));
  find("#more").hidden = rows.children.length === matching.length;
}

function showTable() {
  matching = findMatching();
  const first = element("th", { scope: "col" }, labels.operator);
  find("#operators thead").replaceChildren(element("tr", {}, first, ...shownSocs().map(columnHead)));
  find("#count").textContent = labels.count(matching.length, DATA.operators.length);
  rows.replaceChildren();
  showMoreRows();
  find("main").scrollTop = 0;
}

// One operator

function parameterRow([name, role, presence, dtypes]) {
  const traits = [labels[role], labels[presence]].filter(Boolean);
  const head = element("th", { scope: "row" }, name, element("small", {}, traits.join(", ")));
  return element("tr", {}, head, element("td", {}, dtypes.join(", ")));
}

function typesTable(definition) {
  const titles = [`${labels.parameter} (${definition.type})`, labels.dtypes];
  const head = element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
  const body = definition.parameters.map(parameterRow);
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
}

function typesOf(operator, cell) {
  if (["documented", "no"].includes(cell.state)) return [];
  if (!operator.types.length) return [element("p", {}, labels.noDefinition)];
  const accepted = DATA.accepted[cell.accepted];
  const tables = accepted?.definitions.map(typesTable) ?? [];
  return accepted?.is_complete ? tables : [...tables, element("p", {}, labels.unknownTypes)];
}

function chipSection(operator, socs) {
  const cell = cellOf(operator, socs[0]);
  const state = element("span", { class: cell.state }, stateName(cell.state));
  const head = element("h3", {}, state, socs.map(fullNameOf).join(", "));
  const why = cell.state === "built" ? [] : [element("p", {}, labels.states[cell.state][1])];
  if (cell.reason) why.push(element("small", {}, cell.reason));
  return element("section", {}, head, ...why, ...typesOf(operator, cell));
}

// Chips about which everything is the same share a section. Those with a kernel come first.
function chipGroups(operator) {
  const groups = new Map();
  for (const state of Object.keys(MARKS)) {
    for (const soc of DATA.socs.filter((each) => cellOf(operator, each).state === state)) {
      const key = JSON.stringify(cellOf(operator, soc));
      groups.set(key, [...(groups.get(key) ?? []), soc]);
    }
  }
  return [...groups.values()];
}

function factsOf(operator) {
  const facts = [
    [labels.repository, operator.root],
    [labels.path, operator.path],
    [labels.type, operator.types.join(", ")],
    [labels.aclnn, operator.aclnn.join(", ")],
  ];
  const entries = facts
    .filter(([, value]) => value)
    .flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return element("dl", {}, ...entries);
}

function openOperator(operator) {
  opened = operator;
  const parts = [factsOf(operator), ...chipGroups(operator).map((socs) => chipSection(operator, socs))];
  if (parts.some((part) => part.querySelector("table"))) {
    parts.push(element("p", {}, `${labels.combinations} `, element("code", {}, operator.command)));
  }
  find("#operator-name").textContent = operator.name;
  find("#operator-facts").replaceChildren(...parts);
  if (!dialog.open) dialog.showModal();
  writeLink();
}

// The labels

function fillChoices(select, choices) {
  const options = [["", labels.all], ...choices];
  select.replaceChildren(...options.map(([value, text]) => element("option", { value }, text)));
}

function legendEntry(state) {
  const name = element("dt", { class: state }, stateName(state));
  return element("div", {}, name, element("dd", {}, labels.states[state][1]));
}

function showLabels() {
  document.documentElement.lang = labels.code;
  document.title = `${labels.title}: ${DATA.roots.map((root) => root.name).join(", ")}`;
  for (const labelled of document.querySelectorAll("[data-label]")) {
    labelled.textContent = labels[labelled.dataset.label];
  }
  find("#language").textContent = labels.otherLanguage;
  find("#legend dl").replaceChildren(...Object.keys(MARKS).map(legendEntry));
  find("#problems summary").textContent = labels.problems(DATA.problems.length);
  fillChoices(fields.soc, DATA.socs.map((soc) => [soc.name, fullNameOf(soc)]));
  fillChoices(fields.dtype, DATA.dtypes.map((dtype) => [dtype, dtype]));
  fillChoices(fields.root, DATA.roots.map((root) => [root.name, root.name]));
}

// The link, which holds all that the page shows

function keyOf(operator) {
  return `${operator.root}:${operator.path}:${operator.name}`;
}

function currentLink() {
  const values = FILTER_NAMES.map((name) => [name, fields[name].value]);
  const link = new URLSearchParams(values.filter(([, value]) => value));
  if (opened) link.set("op", keyOf(opened));
  link.set("lang", language);
  return link;
}

function writeLink() {
  history.replaceState(null, "", `#${currentLink()}`);
}

function showLink(link) {
  language = (link.get("lang") ?? navigator.language).startsWith("zh") ? "zh" : "en";
  labels = LABELS[language];
  showLabels();
  for (const name of FILTER_NAMES) fields[name].value = link.get(name) ?? "";
  showTable();
  const operator = DATA.operators.find((each) => keyOf(each) === link.get("op"));
  if (operator) openOperator(operator);
  else dialog.close();
}

function showAddress() {
  showLink(new URLSearchParams(location.hash.slice(1)));
}

function listen() {
  window.addEventListener("hashchange", showAddress);
  find("#filter").addEventListener("submit", (event) => event.preventDefault());
  find("#filter").addEventListener("input", () => {
    showTable();
    writeLink();
  });
  find("#language").addEventListener("click", () => {
    language = language === "en" ? "zh" : "en";
    showLink(currentLink());
    writeLink();
  });
  dialog.addEventListener("close", () => {
    opened = null;
    writeLink();
  });
  find("#more").addEventListener("click", showMoreRows);
  const showMoreInView = (entries) => entries.at(-1).isIntersecting && showMoreRows();
  new IntersectionObserver(showMoreInView, { root: find("main"), rootMargin: "400px" }).observe(find("#more"));
}

function start() {
  DATA.operators.sort((a, b) => (a.name > b.name) - (a.name < b.name));
  for (const operator of DATA.operators) {
    operator.searched = [operator.name, operator.path, ...operator.types, ...operator.aclnn].map(comparable);
  }
  const versions = DATA.roots.map((root) => [root.name, root.revision].filter(Boolean).join(" "));
  find("#roots").textContent = versions.join(" · ");
  fields.root.closest("label").hidden = DATA.roots.length < 2;
  find("#problems").hidden = !DATA.problems.length;
  find("#problems ul").append(...DATA.problems.map((problem) => element("li", {}, problem)));
  // On a phone the open legend would push the table out of view.
  find("#legend").open = window.matchMedia("(min-width: 40rem)").matches;
  listen();
  showAddress();
}

start();
