// Sends any form that has a data-action, then shows the page anew.
import { numberIn, post, tell } from "./server.js";

if (sessionStorage.saved) tell("Saved.");
delete sessionStorage.saved;

document.addEventListener("submit", async (event) => {
  const action = event.target.dataset.action;
  if (!action) return;
  event.preventDefault();
  try {
    const fields = [...event.target.elements].filter((field) => field.name);
    const values = fields.map((field) => [field.name, field.inputMode ? numberIn(field.value) : field.value]);
    await post(action, Object.fromEntries(values));
    sessionStorage.saved = true;
    location.reload();
  } catch (error) {
    tell(error.message, true);
  }
});
