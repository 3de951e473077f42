// Speaks to the review server, and tells the person how it went.
export const root = document.body.dataset.root;
const status = document.getElementById("status");

export function tell(text, failed = false) {
  status.textContent = text;
  status.className = failed ? "failed" : "";
  status.getAnimations().forEach((animation) => animation.cancel());
  if (!failed) status.animate({ opacity: [1, 0] }, { delay: 2500, duration: 400, fill: "forwards" });
}

export async function post(action, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(root + action, request).catch(() => {
    throw new Error("Not saved: grader review is no longer running.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error("Not saved: " + (answer.error ?? response.statusText));
  return answer;
}

// Null for an empty field. A decimal comma is as good as a point.
export function numberIn(text) {
  if (!text.trim()) return null;
  if (!/^\s*(\d+[.,]?\d*|[.,]\d+)\s*$/.test(text)) throw new Error(`"${text}" is not a number.`);
  return Number(text.replace(",", "."));
}
