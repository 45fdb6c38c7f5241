// Decisions show at once and are sent in order. One that fails brings its comment back.
import { current, list, move, refill, refresh, select, setHidden } from "./cards.js";
import { ask } from "./server.js";

const [problemBox, undoForm, wordsDialog, keysDialog, keysOn] =
  ["#problem", "#undo", "#words", "#keys", "#keys-on"].map((id) => document.querySelector(id));
const hasBulkToUndo = undoForm.elements.batch.value !== "0";
const history = [];
let sending = Promise.resolve();
let unsent = 0;

function inOrder(task) {
  unsent += 1;
  sending = sending.then(task).catch(reportError).finally(() => (unsent -= 1));
}

function announce(message, canUndo) {
  undoForm.hidden = false;
  undoForm.querySelector("[role=status]").textContent = message;
  undoForm.querySelector("button").hidden = !canUndo;
}

/** Sends a change to a card. Resolves to the change's batch, or to null if it was refused. */
async function send(card, address, fields) {
  const { ok, page, problem } = await ask(address, fields);
  const fresh = page.querySelector(".card");
  if (fresh) refresh(card, fresh);
  card.removeAttribute("aria-busy");
  if (ok) {
    setHidden(card, card.dataset.queue !== list.dataset.queue);
    return page.querySelector("[data-batch]").dataset.batch;
  }
  // The selection stays, or a key pressed just now would hit this card.
  setHidden(card, false);
  if (!current()) select(card);
  undoForm.hidden = true;
  problemBox.textContent = problem;
  problemBox.hidden = false;
  return null;
}

function decide(form, button) {
  const card = form.closest(".card");
  if (card.hasAttribute("aria-busy")) return;
  const fields = new FormData(form, button);
  card.setAttribute("aria-busy", "true");
  if (list.dataset.queue !== "done") setHidden(card, true);
  announce(button.dataset.done, true);
  inOrder(async () => {
    history.push({ card, batch: await send(card, form.action, fields) });
    await refill();
  });
}

function undo() {
  inOrder(async () => {
    const last = history.pop();
    if (!last && hasBulkToUndo) setTimeout(() => undoForm.submit());
    if (!last?.batch) return;
    const fields = { token: undoForm.elements.token.value, batch: last.batch };
    if ((await send(last.card, undoForm.action, fields)) === null) return;
    select(last.card);
    announce(undoForm.dataset.undone, history.length > 0 || hasBulkToUndo);
  });
}

async function markWords(link) {
  const card = link.closest(".card");
  const form = (await ask(link.href)).page.querySelector("#marking");
  if (!form) return location.assign(link.href); // which shows what is wrong
  // The version on screen counts, so that saving words cannot hide another person's decision.
  form.elements.version.value = card.querySelector("[name=version]").value;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    wordsDialog.close();
    card.setAttribute("aria-busy", "true");
    inOrder(async () => {
      if ((await send(card, form.action, new FormData(form))) !== null) announce(wordsDialog.dataset.done, false);
    });
  });
  form.querySelector("a").addEventListener("click", (event) => {
    event.preventDefault();
    wordsDialog.close();
  });
  wordsDialog.replaceChildren(form);
  wordsDialog.showModal();
}

const press = (selector) => current()?.querySelector(selector)?.click();

function rejectFor(number) {
  const rules = current()?.querySelector("[name=rule]");
  if (!rules?.options[number - 1]) return;
  rules.selectedIndex = number - 1;
  press("[value=reject]");
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  a: () => press("[value=accept]"),
  r: () => press("[value=reject]"),
  d: () => press("[value=defer]"),
  m: () => press(".mark"),
  u: undo,
  "/": () => document.querySelector("[name=text]").focus(),
  "?": () => keysDialog.showModal(),
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, select, textarea, dialog[open]");
  if (!keysOn.checked || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = /^[1-9]$/.test(event.key) ? () => rejectFor(event.key) : KEYS[event.key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(event.key)) action(); // a held key decides only once
});

list.addEventListener("submit", (event) => {
  event.preventDefault();
  decide(event.target, event.submitter);
});
list.addEventListener("click", (event) => {
  const link = event.target.closest("a.mark");
  if (!link) return;
  event.preventDefault();
  markWords(link);
});
undoForm.addEventListener("submit", (event) => {
  event.preventDefault();
  undo();
});
problemBox.addEventListener("click", () => (problemBox.hidden = true));
document.addEventListener("keydown", (event) => event.key === "Escape" && (problemBox.hidden = true));
addEventListener("beforeunload", (event) => unsent && event.preventDefault());

keysOn.checked = localStorage.getItem("comity-keys") !== "off";
keysOn.addEventListener("change", () => localStorage.setItem("comity-keys", keysOn.checked ? "on" : "off"));
const showKeys = document.querySelector("#show-keys");
showKeys.hidden = false;
showKeys.addEventListener("click", () => keysDialog.showModal());
