// What a marker types into Points. Nothing acts before Enter, and then only the field as a whole: a word is no command.
import { numberIn } from "./server.js";

export const COMMENT_KEYS = "qwetyasdghjklxvbnm";
const ACTIONS = new Map(Object.entries({ u: "undo", r: "redo", z: "zero" }));

export const actionIn = (text) => ACTIONS.get(text.trim().toLowerCase());

export const pointsOf = (entry, maximum) => (entry.share === null ? null : Math.round(entry.share * maximum * 100) / 100);

// Gives an `action`, or `points` and perhaps a `comment`. Throws if the text means nothing.
export function readCommand(text, maximum, comments) {
  const typed = text.trim().toLowerCase();
  if (actionIn(text)) return { action: actionIn(text) };
  if (typed === "f") return { points: maximum };
  const [, number = text, key] = typed.match(/^([\d.,]*) ?([a-z])$/) ?? [];
  const entry = key && comments[COMMENT_KEYS.indexOf(key)];
  const points = numberIn(entry ? number : text) ?? (entry ? pointsOf(entry, maximum) : null);
  if (points > maximum) throw new Error(`Give between 0 and ${maximum} points.`);
  return entry ? { points: points ?? undefined, comment: entry.text } : { points };
}
