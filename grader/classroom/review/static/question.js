// Marks one question across the class. The next answer shows at once; saves follow in order meanwhile.
import { COMMENT_KEYS, actionIn, pointsOf, readCommand } from "./commands.js";
import { ask, askAbout, dropQuestion, element, follow, hasQuestions, own, post, root, tell, undone } from "./server.js";

const byId = (id) => document.getElementById(id);
const [marking, points, comment] = ["marking", "points", "comment"].map(byId);
const task = marking.dataset.task;
const maximum = Number(marking.dataset.max);
const here = `${root}question/${encodeURIComponent(task)}`;
let rows = [];
let comments = [];
let row; // the answer on the screen
let saw; // its state when it was put there, against which a save is checked
let filled = {}; // what the page put into the fields
const saving = new Map(); // by student, the change on its way
let queue = Promise.resolve();
let waiting = 0;
let jumping = false;

const needsMark = (one) => one.points === null || one.outdated;
const isBlank = (one) => one.points === null && one.blank;
const isEdited = () => Boolean(row) && (points.value !== filled.points || comment.value !== filled.comment);

function inTurn(work) {
  waiting++;
  const done = queue.then(work).finally(() => waiting--);
  queue = done.catch(() => {});
  return done;
}

function nextToMark(start) {
  const order = rows.map((_, step) => rows[(start + step) % rows.length]).filter(needsMark);
  return order.find((one) => !isBlank(one)) ?? order[0]; // blank answers come last, since one command settles them all
}

async function load() {
  ({ rows, comments } = await (await ask(`${here}/answers${location.search}`)).json());
  for (const one of rows) Object.assign(one, saving.get(one.student));
  const before = row;
  row = rows.find((one) => one.student === before?.student);
  if (!row) return show(nextToMark(0) ?? rows[0]);
  showClass();
  showAnswer(row.work !== before.work);
  if (!isEdited() && (row.points !== before.points || row.comment !== before.comment)) fill();
}

function show(next) {
  row = next;
  showClass();
  if (!row) return;
  saw = { points: row.points, comment: row.comment, work: row.work };
  showAnswer(true);
  fill();
  toPoints();
  scrollTo(0, 0);
}

function fill() {
  [points.value, comment.value] = [row.points ?? "", row.comment];
  filled = { points: points.value, comment: comment.value };
  if (document.activeElement === points) points.select();
  preview();
}

function showClass() {
  const left = rows.filter(needsMark).length;
  const blank = rows.filter(isBlank).length;
  byId("count").textContent = `${rows.length - left} of ${rows.length} marked`;
  Object.assign(byId("progress"), { max: rows.length || 1, value: rows.length - left });
  Object.assign(byId("zero"), { hidden: !blank, textContent: `Give 0 to the blank answers (${blank})` });
  byId("done").hidden = left > 0;
  const bank = byId("comments"); // it only grows
  bank.append(...comments.map(commentButton).slice(bank.children.length));
}

function showAnswer(isNew) {
  const name = encodeURIComponent(row.student);
  const hasMoved = row.points !== saw.points || row.comment !== saw.comment;
  Object.assign(byId("student"), { textContent: row.student, href: `${root}student?name=${name}` });
  byId("notebook").href = `${root}work?name=${name}`;
  byId("download").href = `${root}download?name=${name}`;
  byId("position").textContent = `${row.author ? `Marked by ${row.author} · ` : ""}${rows.indexOf(row) + 1} / ${rows.length}`;
  byId("moved").hidden = !hasMoved;
  byId("moved").textContent = `${row.author || "Someone"} has just changed this: ${described(row)}`;
  byId("outdated").hidden = !row.outdated;
  byId("before").textContent = row.before === null ? "" : `It read: ${row.before || "(blank)"}`;
  if (!isNew) return;
  byId("answer").innerHTML = row.html; // the server lets no markup of the student's through
  showAdvice(row.student, `${here}/advice?student=${name}`);
}

async function showAdvice(student, address) {
  byId("advice").replaceChildren();
  const advice = await ask(address).then((response) => response.text()).catch((error) => error);
  if (row?.student !== student) return;
  if (advice instanceof Error) byId("advice").append(element("p", { className: "warning" }, `Figures and advice are missing: ${advice.message}`));
  else byId("advice").innerHTML = advice;
}

function described(mark) {
  const given = mark.points === undefined ? [] : [mark.points === null ? "no mark" : `${mark.points} / ${maximum}`];
  return [...given, ...(mark.comment ? [`“${mark.comment}”`] : [])].join(", ") || "no comment";
}

function toPoints() {
  points.focus({ preventScroll: true });
  points.select();
}

function commentButton(entry, index) {
  const reuse = () => {
    comment.value = entry.text;
    if (entry.share !== null && points.value === filled.points) points.value = pointsOf(entry, maximum);
    toPoints();
    preview();
  };
  const key = element("kbd", {}, COMMENT_KEYS[index]?.toUpperCase() ?? "·");
  return element("button", { onclick: reuse }, key, element("span", {}, entry.text), element("b", {}, pointsOf(entry, maximum) ?? ""));
}

function preview() {
  let text = "";
  try {
    const command = readCommand(points.value, maximum, comments);
    const said = { undo: "undoes your last change", redo: "redoes it", zero: "gives 0 to the blank answers" };
    if (/[a-z]/i.test(points.value)) text = `Enter ${said[command.action] ?? `gives ${described(command)}`}`;
  } catch (error) {
    text = error.message;
  }
  byId("preview").textContent = text;
}

// Sends only what the marker changed. False if the fields hold no valid mark.
function save(confirming = false) {
  if (!row) return false;
  const given = {};
  try {
    const command = readCommand(points.value, maximum, comments);
    if (command.action) throw new Error(`"${points.value}" is not a number.`);
    if (points.value !== filled.points && command.points !== undefined) given.points = command.points;
    const typed = comment.value !== filled.comment ? [comment.value.trim()] : [];
    if (command.comment || typed.length) given.comment = [...new Set([command.comment, ...typed])].filter(Boolean).join("\n");
  } catch (error) {
    tell(error.message, true);
    toPoints();
    return false;
  }
  const confirm = confirming && row.outdated && !("comment" in given);
  if (Object.keys(given).length || confirm) send(row.student, given, saw, confirm);
  saw = { ...saw, ...given };
  fill();
  return true;
}

function send(student, given, seen, confirm) {
  const put = (values) => Object.assign(rows.find((one) => one.student === student) ?? {}, values);
  const expected = { ...saving.get(student), ...given, ...((confirm || "points" in given) && { outdated: false }) };
  const key = `${student} ${Object.keys(given)}`;
  saving.set(student, expected);
  put(expected);
  dropQuestion(key);
  inTurn(async () => {
    const error = await post("mark", { student, task, ...given, confirm, saw: seen }).then(() => null, (error) => error);
    if (saving.get(student) === expected) saving.delete(student);
    if (error) {
      const before = Object.fromEntries(Object.keys(given).map((name) => [name, seen[name]]));
      put(before);
      if (row?.student === student) Object.assign(saw, before), isEdited() || fill();
      showClass();
      tell("");
      askAbout(key, `Not saved: ${student}, ${described(given)}. ${error.message}`, {
        [error.now ? "Save mine" : "Try again"]: () => resend(student, given, error.now ?? seen, confirm),
        "Drop mine": () => row?.student === student && !isEdited() && show(row),
      });
    } else tell(`Saved: ${student}, ${"points" in given ? described({ points: given.points }) : confirm ? "confirmed" : "comment"}`);
    if (error || "comment" in given) await load().catch(() => {}); // `follow` says what is amiss
  });
}

function resend(student, given, seen, confirm) {
  send(student, given, seen, confirm);
  if (row?.student === student && !isEdited()) show(row);
}

function onEnter() {
  if (jumping || !row) return;
  const action = actionIn(points.value);
  if (action) return (points.value = filled.points), toPoints(), preview(), act(action);
  if (!save(true)) return;
  const next = nextToMark(rows.indexOf(row) + 1);
  show(next ?? row);
  if (!next) byId("done").focus();
}

// The server decides what these change, so Enter waits until its answer is shown.
async function act(action) {
  if (isEdited()) return tell("Save or clear what you typed first.", true);
  jumping = true;
  const students = rows.filter(isBlank).map((one) => one.student);
  await inTurn(async () => {
    const index = own[action]?.at(-1);
    if (action !== "zero" && index === undefined) throw new Error(`This tab has nothing to ${action}. History lists every change.`);
    const answer = await (action === "zero" ? post("zero-blank", { task, students }) : post(action, { index }));
    await load();
    show(rows.find((one) => one.student === answer.student) ?? nextToMark(0) ?? row);
    tell(action !== "zero" ? undone(action, answer) : answer.index === null ? "No answer is blank." : "Saved: 0 for blank answers.");
    if (action === "zero" && !byId("done").hidden) byId("done").focus();
  }).catch((error) => tell(error.message, true));
  jumping = false;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  else if (event.target === comment) {
    if (event.key === "Escape") toPoints();
    if (event.key === "Enter" && !event.shiftKey) event.preventDefault(), onEnter();
  } else if (step) {
    event.preventDefault();
    if (!jumping && save()) show(rows.at((rows.indexOf(row) + step) % rows.length));
  } else if (event.target !== points && /^\S$/.test(event.key)) toPoints();
});
points.addEventListener("input", preview);
byId("mark").addEventListener("submit", (event) => (event.preventDefault(), onEnter()));
for (const action of ["undo", "redo", "zero"]) byId(action).addEventListener("click", () => act(action));
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([target], [download])");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (row && !save()) return;
  await queue;
  if (!hasQuestions()) location = link.href;
});
addEventListener("beforeunload", (event) => {
  if (isEdited() || saving.size || hasQuestions()) event.preventDefault();
});
inTurn(load).catch((error) => tell(error.message, true));
follow(() => inTurn(load));
