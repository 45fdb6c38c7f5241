// Scores the text as it is typed, with one request under way at a time.
import { ask } from "./server.js";

const form = document.querySelector("#try");
const outcome = document.querySelector("#outcome");
let isAsking = false;
let isStale = false;

form.addEventListener("input", async () => {
  isStale = true;
  if (isAsking) return;
  isAsking = true;
  while (isStale) {
    isStale = false;
    const { ok, page, problem } = await ask(form.action, new FormData(form));
    outcome.replaceChildren(...(ok ? page.querySelector("#outcome").children : [problem]));
  }
  isAsking = false;
});
