// Speaks to the review server, follows other markers' changes, and tells the marker how things went.
export const root = document.body.dataset.root;
const [status, offline, unsaved] = ["status", "offline", "unsaved"].map((id) => document.getElementById(id));
const POLL_MS = 1500;
const STOPPED = "grader review is not running. Start it again and open the address that it prints. What you typed is still here.";

export const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

export function tell(text, failed = false) {
  status.textContent = text;
  status.className = failed ? "failed" : "";
  status.getAnimations().forEach((animation) => animation.cancel());
  if (!failed) status.animate({ opacity: [1, 0] }, { delay: 2500, duration: 400, fill: "forwards" });
}

// A change that was not saved stays on the screen until the marker chooses what becomes of it.
export function askAbout(key, text, choices) {
  dropQuestion(key);
  const buttons = Object.entries(choices).map(([label, choose]) =>
    element("button", { onclick: () => (dropQuestion(key), choose()) }, label),
  );
  unsaved.append(element("div", { key, role: "alert" }, element("span", {}, text), ...buttons));
}

export const dropQuestion = (key) => [...unsaved.children].find((box) => box.key === key)?.remove();
export const hasQuestions = () => unsaved.children.length > 0;

// The error of a conflict has the current state as `now`.
export async function ask(address, options = {}) {
  const headers = { Accept: "application/json", "Content-Type": "application/json" };
  const response = await fetch(address, { headers, ...options }).catch(() => {
    throw new Error(STOPPED);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: STOPPED }));
  throw Object.assign(new Error(answer.error), { now: answer.now, status: response.status });
}

// This tab's own changes, so that undoing never takes back another tab's, even one of the same link.
export const own = { undo: [], redo: [], ...JSON.parse(sessionStorage.getItem(root)) };

export async function post(action, body) {
  const opposite = { undo: "redo", redo: "undo" }[action];
  const forget = () => (own[action] = own[action].filter((index) => index !== body.index));
  try {
    const answer = await (await ask(root + action, { method: "POST", body: JSON.stringify(body) })).json();
    if (opposite) (forget(), own[opposite].push(body.index));
    else if (answer.index !== null) Object.assign(own, { undo: [...own.undo, answer.index], redo: [] });
    return answer;
  } catch (error) {
    if (opposite && error.status === 400) forget();
    throw error;
  } finally {
    sessionStorage.setItem(root, JSON.stringify(own));
  }
}

export const undone = (action, answer) =>
  `${action === "undo" ? "Undid" : "Redid"}: ${answer.summary}${answer.overtaken ? ". A later change still stands." : ""}`;

// Calls `update` whenever the class has changed.
export async function follow(update) {
  let known = document.body.dataset.version;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    try {
      const { version } = await (await ask(`${root}version`)).json();
      if (version !== known) await update();
      known = version;
      offline.textContent = "";
    } catch (error) {
      offline.textContent = error.message;
    }
  }
}

// Null for an empty field. A decimal comma is as good as a point.
export function numberIn(text) {
  if (!text.trim()) return null;
  if (!/^\s*(\d+[.,]?\d*|[.,]\d+)\s*$/.test(text)) throw new Error(`"${text}" is not a number.`);
  return Number(text.replace(",", "."));
}

// The second click of a double click would land on whatever the first one has put in its place.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
