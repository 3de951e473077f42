// Sends the changed fields of any form that has a data-action, and keeps the page current without touching an edit.
import { ask, askAbout, dropQuestion, follow, hasQuestions, numberIn, post, tell, undone } from "./server.js";

const fieldsOf = (form) => [...form.elements].filter((field) => field.name);
const isEdited = (field) => field.value !== field.defaultValue;
const hasEdit = (form) => form.dataset.action && fieldsOf(form).some(isEdited);
const valueOf = (field, text) => (field.inputMode ? numberIn(text) : text);
const sending = new Set();
let refreshes = 0;

// Makes `old` like `fresh` in place, so that focus, scrolling and open details stay.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  if (old.tagName === "FORM" && (hasEdit(old) || !old.dataset.action)) return; // it keeps what its marker saw
  for (const { name } of [...old.attributes]) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const spare = [...old.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((node) => node.nodeName === child.nodeName && node.id === child.id);
    if (at < 0) return child;
    morph(spare[at], child);
    return spare.splice(at, 1)[0];
  });
  for (const node of spare) if (![...document.forms].some((form) => node.contains(form) && hasEdit(form))) node.remove();
  children.forEach((child, at) => old.childNodes[at] === child || old.insertBefore(child, old.childNodes[at] ?? null));
  if (old.tagName === "FORM") old.reset();
}

async function refresh() {
  const turn = ++refreshes;
  const page = new DOMParser().parseFromString(await (await ask(location.href)).text(), "text/html");
  if (turn === refreshes) morph(document.querySelector("main"), page.querySelector("main"));
}

async function send(form, now = {}) {
  if (sending.has(form)) return;
  sending.add(form);
  const action = form.dataset.action;
  try {
    const body = JSON.parse(form.dataset.about ?? "{}");
    const typed = fieldsOf(form).filter(isEdited).map((field) => [field, field.value]);
    const shown = fieldsOf(form).map((field) => [field.name, valueOf(field, field.defaultValue)]);
    for (const [field, text] of typed) body[field.name] = valueOf(field, text);
    const answer = await post(action, { ...body, saw: { ...body.saw, ...Object.fromEntries(shown), ...now } });
    for (const [field, text] of typed) field.defaultValue = text;
    dropQuestion(form);
    await refresh().catch(() => {}); // it is saved, and `follow` says what is amiss
    tell(answer.summary ? undone(action, answer) : answer.index === null ? "Nothing to change." : "Saved.");
  } catch (error) {
    if (!error.now) return tell(`Not saved: ${error.message}`, true);
    tell("");
    askAbout(form, `Not saved: ${form.ariaLabel}. ${error.message}`, {
      "Save mine": () => send(form, error.now),
      "Drop mine": () => (form.reset(), refresh()),
    });
  } finally {
    sending.delete(form);
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.action) return;
  event.preventDefault();
  send(event.target);
});
addEventListener("beforeunload", (event) => {
  if (hasQuestions() || [...document.forms].some(hasEdit)) event.preventDefault();
});
follow(refresh);
