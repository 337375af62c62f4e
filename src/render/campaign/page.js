
// The strips, the matrix and the dialog. Users' text only ever becomes text nodes.

const ROWS_PER_PAGE = 50;
// With no more requirements than this, a cell has room for its margin.
const MAX_ROOMY_COLUMNS = 9;
const GLYPHS = { fail: "×", error: "!", inconclusive: "?", vacuous: "○", pass: "" };

const data = JSON.parse(byId("findings").textContent);
const entries = readEntries();
const byTrace = data.traces.map(() => []);
const byGroup = data.groups.map(() => []);
for (const entry of entries) {
  byTrace[entry.trace][entry.group] = entry;
  byGroup[entry.group][entry.trace] = entry;
}

let firstRow = 0;
let opened = null;

function byId(id) {
  return document.getElementById(id);
}

function add(parent, tag, text = "", className = "") {
  const node = document.createElement(tag);
  node.textContent = text;
  if (className) node.className = className;
  parent.append(node);
  return node;
}

function readEntries() {
  const cells = {};
  for (const [name, text] of Object.entries(data.columns)) cells[name] = text?.split(",") ?? [];

  // Each cell ends in a comma, which leaves one piece over.
  return cells.group.slice(0, -1).map((group, index) => ({
    index,
    group: Number(group),
    trace: Number(cells.trace[index]),
    rank: Number(cells.outcome[index]),
    outcome: data.outcomes[cells.outcome[index]],
    margin: cells.margin[index],
    robustness: Number(cells.margin[index].replace("inf", "Infinity")),
    failedAt: cells.failed_at[index],
    violations: Number(cells.violations[index]),
    triggers: cells.triggers[index],
    message: data.messages[cells.message[index]],
    before: data.outcomes[cells.before[index]],
  }));
}

function worstFirst(a, b) {
  const hasMargin = a.outcome === "fail" || a.outcome === "pass";
  // Two equal infinities differ by NaN, which counts as a tie.
  return a.rank - b.rank || (hasMargin && a.robustness - b.robustness) || 0;
}

function worstOf(some) {
  return some.reduce((worst, next) => (!worst || worstFirst(next, worst) < 0 ? next : worst), null);
}

function isNewlyFailing(entry) {
  return entry.outcome === "fail" && entry.before !== undefined && entry.before !== "fail";
}

function counted(count, noun) {
  return `${count} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

function caption(entry) {
  const what = `${data.groups[entry.group].name} on ${data.traces[entry.trace]}: ${entry.outcome}`;
  return entry.outcome === "error" ? what : `${what}, margin ${entry.margin}`;
}

// The strips

function drawStrip(canvas, colours) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = 1;
  const pen = canvas.getContext("2d");
  const width = canvas.width / data.traces.length;
  const gap = width >= 6 ? 1 : 0;

  // Many traces share a pixel, so the worst outcome is drawn last.
  for (const outcome of [...data.outcomes].reverse()) {
    pen.fillStyle = colours[outcome];
    byGroup[canvas.dataset.group].forEach((entry) => {
      if (entry.outcome !== outcome) return;
      const [from, to] = [entry.trace, entry.trace + 1].map((trace) => Math.floor(trace * width));
      pen.fillRect(from, 0, Math.max(to - from - gap, 1), 1);
    });
  }
}

function drawStrips() {
  const colours = {};
  for (const outcome of data.outcomes) {
    const chip = byId("legend").querySelector(`.${outcome}`);
    colours[outcome] = getComputedStyle(chip).getPropertyValue("--solid");
  }
  for (const canvas of document.querySelectorAll("canvas")) drawStrip(canvas, colours);
}

// The worst entry under the pointer, or within a pixel of it where traces are narrower than that.
function pointedAt(event) {
  const canvas = event.target;
  const perPixel = data.traces.length / canvas.clientWidth;
  const trace = Math.floor(event.offsetX * perPixel);
  const reach = Math.floor(2 * perPixel);
  return worstOf(byGroup[canvas.dataset.group].slice(Math.max(trace - reach, 0), trace + reach + 1));
}

// The matrix

function matchingRows(groups) {
  const search = byId("search").value.toLowerCase();
  const outcome = byId("outcome").value;

  const rows = [];
  data.traces.forEach((name, trace) => {
    const cells = groups.map((group) => byTrace[trace][group]);
    const wanted = cells.filter(
      (entry) =>
        entry &&
        (outcome === "newly" ? isNewlyFailing(entry) : !outcome || entry.outcome === outcome),
    );
    if (wanted.length > 0 && name.toLowerCase().includes(search)) {
      rows.push({ name, cells, worst: worstOf(wanted) });
    }
  });
  return rows.sort((a, b) => worstFirst(a.worst, b.worst));
}

function addCell(row, entry, isRoomy) {
  const cell = add(row, "td");
  if (!entry) return;

  const hasMargin = isRoomy && (entry.outcome === "fail" || entry.outcome === "pass");
  const word = hasMargin ? `${GLYPHS[entry.outcome]} ${entry.margin}` : entry.outcome;
  const button = add(cell, "button", isRoomy ? word : GLYPHS[entry.outcome], entry.outcome);
  button.classList.toggle("newly", isNewlyFailing(entry));
  button.dataset.entry = entry.index;
  button.title = caption(entry);
  button.ariaLabel = button.title;
}

function drawMatrix() {
  const chosen = byId("requirement").value;
  const groups = chosen === "" ? data.ranking : [Number(chosen)];
  const isRoomy = groups.length <= MAX_ROOMY_COLUMNS;
  const rows = matchingRows(groups);
  const shown = rows.slice(firstRow, firstRow + ROWS_PER_PAGE);

  const table = byId("matrix");
  table.replaceChildren();
  table.classList.toggle("roomy", isRoomy);

  const heading = add(add(table, "thead"), "tr");
  add(heading, "th");
  for (const group of groups) {
    const button = add(add(heading, "th"), "button", data.groups[group].name);
    button.title = `${data.groups[group].name}: ${data.groups[group].formula}`;
    button.onclick = () => {
      byId("requirement").value = chosen === "" ? group : "";
      turnTo(0);
    };
  }

  const body = add(table, "tbody");
  for (const { name, cells } of shown) {
    const row = add(body, "tr");
    add(row, "th", name).title = name;
    for (const entry of cells) addCell(row, entry, isRoomy);
  }

  const range = `${firstRow + 1}–${firstRow + shown.length} of ${counted(rows.length, "trace")}`;
  byId("shown").textContent = rows.length > 0 ? `${range}, worst first` : "No trace matches";
  byId("previous").disabled = firstRow === 0;
  byId("next").disabled = firstRow + ROWS_PER_PAGE >= rows.length;
}

function turnTo(row) {
  firstRow = row;
  drawMatrix();
}

// The dialog

function addTable(parent, title, headings, rows, className) {
  add(parent, "h4", title);
  const table = add(add(parent, "div", "", "table"), "table", "", className);
  const heading = add(table, "tr");
  for (const text of headings) add(heading, "th", text);

  for (const cells of rows) {
    const row = add(table, "tr");
    for (const text of cells) add(row, "td", text);
  }
}

function facts(entry) {
  const all = [];
  if (entry.outcome !== "error") all.push(`margin ${entry.margin}`);
  if (entry.violations > 0) all.push(counted(entry.violations, "violation"));
  if (entry.failedAt) all.push(`first violated at t = ${entry.failedAt}`);
  if (entry.triggers) all.push(`trigger fired ${counted(entry.triggers, "time")}`);
  if (entry.before) all.push(`${entry.before} in the baseline`);
  return all.join(" · ");
}

function addEvidence(body, entry) {
  const stored = byId(`evidence-${entry.index}`);
  if (!stored) {
    const trace = JSON.stringify(data.traces[entry.trace]);
    const note = `This page explains ${data.max_explained} failures: the new and the worst.`;
    add(body, "p", `${note} For this one, ask a script:`, "note");
    add(body, "pre", `why(trace(runs, ${trace}), ${data.groups[entry.group].name})`);
    return;
  }

  const evidence = JSON.parse(stored.textContent);
  if (evidence.problem) {
    add(body, "p", `There is no plot: ${evidence.problem}`);
    return;
  }

  add(body, "p", evidence.sentence, "sentence");
  if (evidence.panels.length > 0) body.append(plot(evidence));
  if (evidence.marks.length > 0) {
    const more = evidence.window ? " Yellow is the time that the worst one looks ahead into." : "";
    add(body, "p", `Violations are red.${more}`, "note");
  }
  if (evidence.parts.length > 0) {
    const headings = ["part", "at", "holds", "robustness", "decided by"];
    addTable(body, "Why", headings, evidence.parts, "why");
  }
  if (evidence.violations.length > 0) {
    const count = evidence.violations.length;
    const title = count < entry.violations ? `The ${count} worst violations` : "Violations";
    const headings = ["start", "end", "robustness", "time in the file"];
    addTable(body, title, headings, evidence.violations, "violations");
  }
}

// The entry of the same requirement that is so many places less bad.
function neighbour(entry, places) {
  const order = byGroup[entry.group].filter(Boolean).sort(worstFirst);
  return order[order.indexOf(entry) + places];
}

function show(entry) {
  if (!entry) return;
  opened = entry;
  const group = data.groups[entry.group];
  byId("detail-title").textContent = `${group.name} on ${data.traces[entry.trace]}`;
  byId("worse").disabled = !neighbour(entry, -1);
  byId("better").disabled = !neighbour(entry, 1);

  const body = byId("detail-body");
  body.replaceChildren();
  const summary = add(body, "p");
  add(summary, "span", entry.outcome, `chip ${entry.outcome}`);
  summary.append(` ${facts(entry)}`);

  if (group.text) add(body, "p", group.text);
  add(body, "pre", group.formula, "formula");
  if (entry.message) add(body, "p", entry.message, "sentence");
  if (entry.outcome === "fail") addEvidence(body, entry);

  if (!byId("detail").open) byId("detail").showModal();
}

function addControls() {
  for (const group of data.ranking) {
    add(byId("requirement"), "option", data.groups[group].name).value = group;
  }
  for (const outcome of data.outcomes) {
    add(byId("outcome"), "option", outcome).value = outcome;
    add(byId("legend"), "span", `${GLYPHS[outcome]} ${outcome}`, `chip ${outcome}`).after(" ");
  }
  if (entries.some(isNewlyFailing)) {
    add(byId("outcome"), "option", "newly failing").value = "newly";
    byId("legend").append("A framed cell is newly failing. ");
  }
  byId("legend").append("Open a cell to see why, or a heading to rank the traces by it.");
}

function listen() {
  byId("filters").oninput = () => turnTo(0);
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("previous").onclick = () => turnTo(firstRow - ROWS_PER_PAGE);
  byId("next").onclick = () => turnTo(firstRow + ROWS_PER_PAGE);

  byId("worse").onclick = () => show(neighbour(opened, -1));
  byId("better").onclick = () => show(neighbour(opened, 1));
  byId("close").onclick = () => byId("detail").close();

  document.addEventListener("click", (event) => show(entries[event.target.dataset?.entry]));
  window.addEventListener("resize", drawStrips);
  for (const canvas of document.querySelectorAll("canvas")) {
    canvas.onclick = (event) => show(pointedAt(event));
    canvas.onmousemove = (event) => {
      const entry = pointedAt(event);
      canvas.title = entry ? caption(entry) : "";
    };
  }
}

addControls();
listen();
drawStrips();
drawMatrix();
