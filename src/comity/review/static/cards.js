// The list of comments: which one is current, and which have left it.
import { ask } from "./server.js";

export const list = document.querySelector("#cards");
const total = document.querySelector("#total");
const pageSize = Number(list.dataset.pageSize);
let mayHaveMore = list.children.length === pageSize;

const visible = () => [...list.querySelectorAll(".card:not([hidden])")];
export const current = () => list.querySelector(".current:not([hidden])");
export const withId = (id) => list.querySelector(`[data-id="${id}"]`);

export function select(card, focus = true) {
  list.querySelector(".current")?.classList.remove("current");
  card?.classList.add("current");
  if (card && focus) {
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
  }
}

export function move(step) {
  const cards = visible();
  select(cards[cards.indexOf(current()) + step] ?? current());
}

export function setHidden(card, hidden) {
  if (card.hidden === hidden) return;
  if (hidden && card === current()) {
    const cards = visible();
    const place = cards.indexOf(card);
    select(cards[place + 1] ?? cards[place - 1]);
  }
  card.hidden = hidden;
  document.querySelector("#empty").hidden = visible().length > 0;
  if (total) {
    total.dataset.count -= hidden ? 1 : -1;
    total.textContent = Number(total.dataset.count).toLocaleString(document.documentElement.lang);
  }
  // Page numbers have shifted, so the list refills itself instead.
  document.querySelector("#next")?.setAttribute("href", location.search || "./");
}

/** Shows the server's version of a card in the place of ours. */
export function refresh(card, fresh) {
  const hadFocus = card.contains(document.activeElement);
  card.replaceChildren(...fresh.children);
  card.dataset.queue = fresh.dataset.queue;
  if (hadFocus) card.focus({ preventScroll: true });
}

/** Loads further comments before the moderator reaches the last. */
export async function refill() {
  if (!mayHaveMore || visible().length > 10) return;
  const { ok, page } = await ask(location.href);
  if (!ok) return;
  const cards = [...page.querySelectorAll("#cards > .card")];
  mayHaveMore = cards.length === pageSize;
  list.append(...cards.filter((card) => !withId(card.dataset.id)));
  document.querySelector("#empty").hidden = visible().length > 0;
  if (!mayHaveMore) document.querySelector("#next")?.remove();
  if (!current()) select(visible()[0]);
}

list.addEventListener("focusin", (event) => select(event.target.closest(".card"), false));
select(visible()[0], false);
