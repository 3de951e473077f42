// Marks one question across the class. Keys act at once; saves follow in order meanwhile.
import { numberIn, post, root, tell } from "./server.js";

const COMMENT_KEYS = "qwertyasd";
const byId = (id) => document.getElementById(id);
const [marking, points, comment] = ["marking", "points", "comment"].map(byId);
const task = marking.dataset.task;
const maximum = Number(marking.dataset.max);
const here = `${root}question/${encodeURIComponent(task)}`;
let rows = [];
let comments = [];
let at = 0;
let queue = Promise.resolve();
let unsaved = 0;
let reloading = true;

const needsMark = (row) => row.points === null || row.outdated;
const isBlank = (row) => row.points === null && row.blank;
const rounded = (number) => Math.round(number * 100) / 100;

function nextToMark(start) {
  const order = rows.map((_, step) => (start + step) % rows.length);
  // Blank answers come last, since one key settles them all.
  return order.find((i) => needsMark(rows[i]) && !isBlank(rows[i])) ?? order.find((i) => needsMark(rows[i]));
}

async function load(student) {
  const response = await fetch(`${here}/answers`);
  if (!response.ok) throw new Error("The class is busy. Reload this page in a moment.");
  ({ rows, comments } = await response.json());
  const index = rows.findIndex((row) => row.student === student);
  show(index >= 0 ? index : (nextToMark(0) ?? 0));
  reloading = false;
}

function show(index) {
  const left = rows.filter(needsMark).length;
  const blank = rows.filter(isBlank).length;
  byId("count").textContent = `${rows.length - left} of ${rows.length} marked`;
  Object.assign(byId("progress"), { max: rows.length || 1, value: rows.length - left });
  Object.assign(byId("zero"), { hidden: !blank, textContent: `Give 0 to the blank answers (${blank})` });
  byId("done").hidden = left > 0;
  byId("comments").replaceChildren(...comments.map(commentButton));
  const row = rows[(at = index)];
  if (!row) return;
  const name = encodeURIComponent(row.student);
  Object.assign(byId("student"), { textContent: row.student, href: `${root}student?name=${name}` });
  byId("position").textContent = `${at + 1} / ${rows.length}`;
  byId("answer").textContent = row.answer;
  byId("outdated").hidden = !row.outdated;
  byId("before").textContent = row.before === null ? "" : `It read: ${row.before || "(blank)"}`;
  points.value = row.points ?? "";
  comment.value = row.comment;
  toPoints();
  scrollTo(0, 0);
  showAdvice(row, `${here}/advice?student=${name}`);
}

async function showAdvice(row, address) {
  byId("advice").replaceChildren();
  const response = await fetch(address).catch(() => null);
  const html = response?.ok ? await response.text() : "";
  if (rows[at] === row) byId("advice").innerHTML = html; // escaped by the server's template
}

function toPoints() {
  points.focus({ preventScroll: true });
  points.select();
}

function commentButton(entry, index) {
  const button = Object.assign(document.createElement("button"), { onclick: () => reuse(entry) });
  const part = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const worth = entry.share === null ? "" : rounded(entry.share * maximum);
  button.append(part("kbd", COMMENT_KEYS[index]?.toUpperCase() ?? "·"), part("span", entry.text), part("b", worth));
  return button;
}

function reuse(entry) {
  const typed = points.value !== String(rows[at].points ?? "") && !comments.some((one) => one.text === comment.value);
  comment.value = entry.text;
  if (entry.share !== null && !typed) points.value = rounded(entry.share * maximum);
  toPoints();
}

function inTurn(work) {
  unsaved++;
  queue = queue.then(work).catch((error) => tell(error.message, true)).finally(() => unsaved--);
}

// False if the fields hold no valid mark.
function save(confirming = false) {
  const row = rows[at];
  if (!row) return false;
  const given = { points: null, comment: comment.value.trim() };
  try {
    given.points = numberIn(points.value);
    if (given.points > maximum) throw new Error(`Give between 0 and ${maximum} points.`);
  } catch (error) {
    tell(error.message, true);
    toPoints();
    return false;
  }
  if (given.points === row.points && given.comment === row.comment && !(confirming && row.outdated)) return true;
  const before = { ...row };
  Object.assign(row, given, { outdated: false });
  remember(given);
  inTurn(async () => {
    await post("mark", { student: row.student, submission: row.submission, task, ...given }).catch((error) => {
      // Back to that student, with what was typed still in the fields.
      Object.assign(row, before);
      show(rows.indexOf(row));
      [points.value, comment.value] = [given.points ?? "", given.comment];
      throw error;
    });
    tell(`Saved: ${row.student}, ${given.points ?? "no mark"} / ${maximum}`);
  });
  return true;
}

function remember(given) {
  if (!given.comment) return;
  const share = given.points === null || !maximum ? null : given.points / maximum;
  const known = comments.find((entry) => entry.text === given.comment);
  if (known) known.share = share;
  else comments.push({ text: given.comment, share });
}

function saveAndGoOn() {
  if (!save(true)) return;
  const next = nextToMark(at + 1);
  show(next ?? at);
  if (next === undefined) byId("done").focus();
}

// The server decides what changes, so keys wait until its answer is shown.
function changeMany(action, body, said) {
  reloading = true;
  inTurn(async () => {
    try {
      const answer = await post(action, body);
      await load(answer.student);
      tell(said(answer));
      if (!byId("done").hidden && action !== "undo") byId("done").focus();
    } finally {
      reloading = false;
    }
  });
}

const step = (by) => save() && show((at + by + rows.length) % rows.length);
const zeroBlank = () => save() && changeMany("zero-blank", { task }, () => "Saved: 0 for blank answers.");
const keys = {
  arrowdown: () => step(1),
  arrowup: () => step(-1),
  j: () => step(1),
  k: () => step(-1),
  c: () => comment.focus(),
  f: () => ((points.value = maximum), saveAndGoOn()),
  u: () => changeMany("undo", {}, (answer) => `Undid: ${answer.summary}`),
  z: zeroBlank,
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  let act;
  if (reloading) act = key.length === 1 || key === "enter" ? () => {} : null;
  else if (event.target === comment) act = { enter: event.shiftKey ? null : saveAndGoOn, escape: toPoints }[key];
  else if (key in keys) act = keys[key];
  else if (/^[a-z]$/.test(key)) act = () => comments[COMMENT_KEYS.indexOf(key)] && reuse(comments[COMMENT_KEYS.indexOf(key)]);
  else if (/^\d$/.test(key) && event.target !== points) toPoints();
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow")) act();
});

byId("mark").addEventListener("submit", (event) => (event.preventDefault(), saveAndGoOn()));
byId("zero").addEventListener("click", zeroBlank);
document.addEventListener("visibilitychange", () => reloading || save());
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || reloading) return;
  event.preventDefault();
  if (rows.length && !save()) return;
  await queue;
  if (byId("status").className !== "failed" || confirm("A mark is not saved. Leave anyway?")) location = link.href;
});
addEventListener("beforeunload", (event) => {
  if (!reloading) save();
  if (unsaved) event.preventDefault();
});
load().catch((error) => tell(error.message, true));
