// Acts out each event on the table, at a pace that a person can follow.

import { pointsOf } from "./captures.js";
import { ask, byKey, el, speak } from "./dom.js";
import { cardName, listed, meldName, moveName, t } from "./language.js";
import { recall } from "./memory.js";
import { clearForDeal, nameOf, remove, sideName, sideOf } from "./view.js";

export const PACES = { relaxed: 1.6, normal: 1, quick: 0.5, instant: 0 };
const FLIGHT_MS = 320;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

const pace = () => (document.hidden ? 0 : (PACES[recall("pace")] ?? 1));
const pause = (ms) => pace() && new Promise((resolve) => setTimeout(resolve, ms * pace()));
const placeOf = (key) => byKey(key)?.getBoundingClientRect();

/** Moves cards in from a place, or out to it. */
async function fly(cards, place, direction = "normal") {
  if (!place || !pace() || calm.matches) return;
  const flights = cards.filter(Boolean).map((card, index) => {
    const here = card.getBoundingClientRect();
    const [x, y] = [place.x + place.width / 2 - here.x - here.width / 2, place.y + place.height / 2 - here.y - here.height / 2];
    const away = { translate: `${x}px ${y}px`, scale: 0.6, opacity: direction === "normal" ? 0.7 : 0, offset: 0 };
    const timing = { duration: FLIGHT_MS * pace(), delay: index * 25 * pace(), easing: "ease-out", direction };
    return card.animate([away], { ...timing, fill: direction === "normal" ? "backwards" : "forwards" }).finished;
  });
  await Promise.race([Promise.allSettled(flights), pause(3 * FLIGHT_MS)]);
}

async function collect(cards, view, side) {
  await fly(cards.map((card) => byKey(`table-${card}`)), placeOf(`side-${side}`), "reverse");
  view.table = view.table.filter((card) => !cards.includes(card));
  view.taking = undefined;
  if (side === undefined) return;
  view.piles[side] += cards.length;
  view.totals[side] += pointsOf(cards, view.rules);
}

async function tell(view, draw, words, ms) {
  view.caption = words;
  speak(words);
  draw();
  await pause(ms);
}

const ACTS = {
  async dealStarted(view, started, draw) {
    clearForDeal(view, started);
    await tell(view, draw, t("deal", { number: view.deal }), 200);
  },

  async cardsDealt(view, { seat, count, cards = [], shown = [] }, draw) {
    view.hand.push(...cards);
    view.known[seat].push(...shown);
    view.handSizes[seat] += count;
    view.stock -= count;
    if (cards.length) speak(t("you get", { cards: listed(cards.map(cardName)) }));
    draw();
    const backs = [...byKey(`seat-${seat}`).children].slice(-count);
    await fly(seat === view.seat ? [...new Set(cards)].map((card) => byKey(`hand-${card}`)) : backs, placeOf("stock"));
  },

  async trumpTurned(view, { card, points = 0 }, draw) {
    view.trump = card;
    view.totals[sideOf(view, view.dealer)] += points;
    await tell(view, draw, `${t("trump")}: ${cardName(card)}`, 500);
  },

  async tableDealt(view, { cards, refused = [] }, draw) {
    await fly(refused.map((card) => byKey(`table-${card}`)), placeOf("stock"), "reverse");
    view.table = [...cards];
    view.stock += refused.length - cards.length;
    speak(`${t("table")}: ${listed(cards.map(cardName))}`);
    draw();
    await fly(cards.map((card) => byKey(`table-${card}`)), placeOf("stock"));
  },

  async moved(view, { seat, move }, draw) {
    const own = seat === view.seat;
    const words = `${nameOf(view, seat)}: ${moveName(move)}`;
    view.toMove = seat;
    if (!own) {
      draw();
      await pause(450);
    }
    if (!move.play) return move.declare || move.draw ? undefined : tell(view, draw, words, own ? 0 : 700);
    const { card, capture } = move.play;
    const from = (own && placeOf(`hand-${card}`)) || placeOf(`seat-${seat}`);
    view.handSizes[seat]--;
    if (own) remove(view.hand, card);
    if (!remove(view.faceUp[seat], card)) remove(view.known[seat], card);
    if (view.game === "binoklis") view.trick.push({ card, seat });
    else view.table.push(card);
    view.taking = capture && [...capture, card];
    await tell(view, draw, words, 0);
    await fly([byKey(view.game === "binoklis" ? `trick-${seat}` : `table-${card}`)], from);
    if (!capture) return;
    await pause(own ? 250 : 1000);
    await collect(view.taking, view, sideOf(view, seat));
    draw();
  },

  async trickWon(view, { seat, cards, points = 0 }, draw) {
    await tell(view, draw, t("trick won", { name: nameOf(view, seat), points }), 800);
    await fly(view.trick.map((played) => byKey(`trick-${played.seat}`)), placeOf(`seat-${seat}`), "reverse");
    view.totals[sideOf(view, seat)] += points;
    Object.assign(view, { trick: [], lastTrick: { cards, seat } });
    draw();
  },

  async melded(view, { seat, meld, laid = [], points }, draw) {
    view.faceUp[seat].push(...laid);
    for (const card of laid) remove(view.known[seat], card);
    view.totals[sideOf(view, seat)] += points;
    await tell(view, draw, `${nameOf(view, seat)}: ${meldName(meld)}, +${points}`, seat === view.seat ? 300 : 1400);
  },

  async nineExchanged(view, { seat, nine, taken }, draw) {
    view.trump = nine;
    view.known[seat].push(taken);
    if (seat === view.seat) view.hand[view.hand.indexOf(nine)] = taken;
    await tell(view, draw, t("exchanged", { name: nameOf(view, seat), card: cardName(taken) }), 900);
  },

  meldsPickedUp(view, { seat, cards }) {
    view.faceUp[seat] = [];
    view.known[seat].push(...cards);
  },

  async tablaMade(view, { side }, draw) {
    view.tablas[side]++;
    view.totals[side]++;
    await tell(view, draw, `${sideName(view, side)}: ${t("tabla")}`, 900);
  },

  async tablaCancelled(view, { side, otherSide }, draw) {
    for (const each of [side, otherSide]) {
      view.tablas[each]--;
      view.totals[each]--;
    }
    await tell(view, draw, t("tablas cancel"), 900);
  },

  async leftoversTaken(view, { side, cards = [] }, draw) {
    await tell(view, draw, side === undefined ? t("leftovers left") : t("leftovers", { name: sideName(view, side) }), 900);
    await collect(cards, view, side);
  },

  async burnt(view, { side }, draw) {
    view.out.push(side);
    await tell(view, draw, `${sideName(view, side)}: ${t("burnt")}`, 1200);
  },

  async conceded(view, { side }, draw) {
    view.out.push(side);
    await tell(view, draw, `${sideName(view, side)}: ${t("resigned")}`, 900);
  },

  seatChanged(view, { seat }) {
    view.seats = view.seats.with(seat.seat, seat);
  },

  async dealScored(view, { dealNumber, sides }, draw, next) {
    view.totals = sides.map((side) => side.total);
    view.toMove = undefined;
    draw();
    const result = next?.matchEnded?.result;
    const title = result ? resultWords(view, result) : t("deal", { number: dealNumber });
    await ask(title, [result && el("p", {}, t(result.reason)), scoreSheet(view, sides)], [["continue", t("continue")]]);
  },
};

export function resultWords(view, { winners = [] }) {
  if (!winners.length) return t("drawn");
  return winners.includes(view.seat) ? t("you won") : t("winner", { name: listed(winners.map((seat) => nameOf(view, seat))) });
}

function scoreSheet(view, sides) {
  const items = sides.map((side) => side.items ?? []);
  const kinds = [...new Set(items.flat().map((item) => item.kind))];
  const line = (label, figures) => el("tr", {}, el("th", { scope: "row" }, label), figures.map((figure) => el("td", {}, figure)));
  const signed = (points) => (points ? `${points > 0 ? "+" : "−"}${Math.abs(points)}` : "–");
  return el(
    "table",
    { class: "sheet" },
    el("tr", {}, el("td"), sides.map((_, side) => el("th", { scope: "col" }, el("bdi", {}, sideName(view, side))))),
    line(t("before"), sides.map((side, index) => items[index].reduce((rest, item) => rest - item.points, side.total))),
    kinds.map((kind) => line(t(`score ${kind}`), items.map((own) => signed(own.find((item) => item.kind === kind)?.points)))),
    line(t("total"), sides.map((side) => side.total)),
  );
}

/** A kind of event that is not known is passed over. */
export async function actOut(view, event, next, draw) {
  const kind = Object.keys(event).find((name) => Object.hasOwn(ACTS, name));
  if (kind) await ACTS[kind](view, event[kind], draw, next);
}
