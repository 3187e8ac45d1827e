// Draws a view. `choice` is what the player has picked so far, and `act` has what the controls do.

import { canTake, takeable } from "./captures.js";
import { cardBack, cardFor, chip, moveChips } from "./cards.js";
import { button, classes, el } from "./dom.js";
import { cardName, meldName, moveName, percent, t } from "./language.js";
import { nameOf, remove, sideName, sideOf } from "./view.js";

const PLACES = { 2: ["south", "north"], 3: ["south", "west", "east"], 4: ["south", "west", "north", "east"] };
const placeOf = (view, seat) => PLACES[view.players][(seat - (view.seat ?? 0) + view.players) % view.players];

export function drawTable(view, choice, act) {
  const near = view.seat ?? 0;
  const others = view.seats.map((_, step) => (near + step) % view.players).slice(1);
  return el(
    "div",
    { class: `table ${view.game} for-${view.players}`, "data-turn": view.moves.length > 0, "data-deal": view.deal },
    el("section", { class: "scores", "aria-label": t("scores") }, view.totals.map((_, step) => score(view, sideOf(view, near + step)))),
    el("div", { class: "others" }, others.map((seat) => otherSeat(view, seat))),
    el("div", { class: "middle" }, stock(view), view.game === "tabinet" ? tableCards(view, choice, act) : [trick(view), lastTrick(view)]),
    el("p", { class: "caption" }, choice.hint ? hint(choice.hint) : view.caption),
    el("div", { class: "controls" }, controls(view, choice, act)),
    view.seat === undefined ? el("div", { class: "own" }, otherSeat(view, near)) : ownSeat(view, choice, act),
  );
}

function score(view, side) {
  const [total, { target }] = [view.totals[side], view.rules];
  const out = view.out.includes(side);
  const facts = [
    out ? t(total > target ? "burnt" : "out") : t("to go", { count: Math.max(0, target - total) }),
    !out && view.due[side] > 0 && t("due", { count: view.due[side] }),
    view.game === "tabinet" && t("cards taken", { count: view.piles[side] }),
    view.tablas[side] > 0 && t("tablas", { count: view.tablas[side] }),
  ];
  return el(
    "div",
    { class: classes("score", out && "out"), "data-key": `side-${side}` },
    el("bdi", { class: "name" }, sideName(view, side)),
    el("strong", {}, total),
    el("span", { class: "track", "--done": Math.min(1, total / target) }),
    el("small", {}, facts.filter(Boolean).map((fact) => el("span", {}, fact, " "))),
  );
}

const levelName = (bot) => (/^level\d/.test(bot) ? t("level number", { number: bot.slice("level".length) }) : t(`level ${bot}`));

function plate(view, seat) {
  const { control, bot } = view.seats[seat];
  const partner = view.rules.partnerships && view.seat !== undefined && seat === (view.seat + 2) % 4;
  return el(
    "div",
    { class: classes("plate", view.toMove === seat && "to-move") },
    el("bdi", { class: "name" }, nameOf(view, seat)),
    partner ? el("small", {}, t("partner")) : control === "CONTROL_BOT" && el("small", { class: "level" }, levelName(bot.name)),
    control === "CONTROL_RESIGNED" && el("small", {}, t("resigned")),
    view.dealer === seat && el("span", { class: "dealer", role: "img", "aria-label": t("dealer"), title: t("dealer") }, t("dealer")[0]),
  );
}

function otherSeat(view, seat) {
  const [melded, known] = [view.faceUp[seat], view.known[seat]];
  const count = view.handSizes[seat];
  const backs = Array.from({ length: Math.max(0, count - melded.length) }, cardBack);
  return el(
    "section",
    { class: `seat ${placeOf(view, seat)}`, "aria-label": nameOf(view, seat) },
    plate(view, seat),
    el("div", { class: "fan", "data-key": `seat-${seat}`, role: "img", "aria-label": t("holds", { count }) }, backs),
    el("div", { class: "shown" }, [["melded", melded], ["seen", known]].map(([label, cards]) => cards.length > 0 && [el("small", {}, t(label)), cards.map(chip)])),
  );
}

function stock(view) {
  return el(
    "section",
    { class: "stock", "aria-label": t("stock") },
    el(
      "div",
      { class: "heap", "data-key": "stock" },
      view.trump && view.stock > 0 && cardFor(view.trump, { class: "turned" }),
      view.stock > (view.trump ? 1 : 0) && cardBack(),
    ),
    el("small", {}, `${t("stock")}: ${view.stock}`),
    view.trump && el("small", {}, `${t("trump")} `, chip(view.trump)),
  );
}

function trick(view) {
  const label = ({ card, seat }) => `${nameOf(view, seat)}: ${cardName(card)}`;
  const cards = view.trick.map((played) => cardFor(played.card, { class: placeOf(view, played.seat), "data-key": `trick-${played.seat}`, "aria-label": label(played) }));
  return el("section", { class: "trick", "aria-label": t("trick") }, cards);
}

function lastTrick(view) {
  const last = view.lastTrick;
  const winner = last && !Number.isNaN(last.seat) && el("small", { class: "name" }, nameOf(view, last.seat));
  return el("section", { class: "last" }, last && [el("small", {}, t("last trick")), el("div", { class: "shown" }, last.cards.map(chip)), winner]);
}

function tableCards(view, { card, capture }, act) {
  const open = card ? takeable(card, capture, view.table) : [];
  const cards = view.table.map((each) => {
    const picked = capture.includes(each);
    const usable = picked || open.includes(each);
    const control = usable && { onclick: () => act.pickFromTable(each), "aria-pressed": String(picked) };
    const look = classes(picked && "picked", card && (usable ? "open" : "dim"), view.taking?.includes(each) && "picked");
    return cardFor(each, { class: look, "data-key": `table-${each}`, ...control });
  });
  const crowd = view.table.length > 20 ? "packed" : view.table.length > 8 && "crowded";
  return el("section", { class: classes("spread scrolls", crowd), "aria-label": t("table"), onkeydown: arrows }, cards);
}

function inOrder(view) {
  if (view.game === "tabinet") return view.hand.toSorted((a, b) => "23456789TAJQK".indexOf(a[0]) - "23456789TAJQK".indexOf(b[0]) || a.localeCompare(b));
  const suits = "SHCDSHCD".slice("SHCD".indexOf(view.trump?.[1] ?? "S"));
  const place = (card) => 6 * suits.indexOf(card[1]) + "ATKQJ9".indexOf(card[0]);
  return view.hand.toSorted((a, b) => place(a) - place(b));
}

function ownSeat(view, choice, act) {
  const playable = new Set(view.moves.map((move) => move.play?.card));
  const melded = [...view.faceUp[view.seat]];
  const cards = inOrder(view).map((card, index, hand) => {
    const key = `hand-${card}${hand[index - 1] === card ? "-2" : ""}`;
    const [up, picked] = [remove(melded, card), choice.card === card && choice.key === key];
    return cardFor(card, {
      class: classes(picked && "picked", up && "melded", view.moves.length > 0 && !playable.has(card) && "dim"),
      "data-key": key,
      "aria-label": cardName(card) + (up ? `, ${t("melded")}` : ""),
      "aria-pressed": String(picked),
      "aria-disabled": String(!playable.has(card)),
      onclick: () => playable.has(card) && act.pickFromHand(card, key),
    });
  });
  const hand = el("div", { class: "hand", "data-key": `seat-${view.seat}`, onkeydown: arrows }, cards);
  return el("section", { class: "own", "aria-label": t("your hand") }, hand, plate(view, view.seat));
}

function arrows(event) {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const cards = [...event.currentTarget.querySelectorAll("button")];
  if (!step) return;
  event.preventDefault();
  cards.at((cards.indexOf(event.target) + step) % cards.length)?.focus();
}

const hint = ({ move, winProbability }) => [`${t("hint")}: `, moveChips(move), ` · ${t("to win", { chance: percent(winProbability) })}`];

function controls(view, { card, capture, hint }, act) {
  if (view.result) {
    return [button("review", t("review"), act.review), view.seat !== undefined && button("rematch", t("rematch"), act.rematch, { class: "primary" })];
  }
  if (!view.moves.length) return [];
  const words = view.moves.filter((move) => !move.play).map((move) => {
    const look = classes(!move.refuse && "gold", hint?.move.notation === move.notation && "hinted");
    return button(`move-${move.notation}`, move.declare ? meldName(move.declare.meld) : moveName(move), () => act.move(move.notation), { class: look });
  });
  const label = view.game === "binoklis" ? "play card" : capture.length ? "take" : "leave on table";
  const ready = card && (!capture.length || canTake(card, capture));
  return [view.hints && button("hint", t("hint"), act.hint), words, card && button("play", t(label), act.play, { class: "primary", disabled: !ready })];
}
