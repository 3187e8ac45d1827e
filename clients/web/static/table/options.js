// The buttons for the moves that are not cards.

import { ask } from "../base/dialogs.js";
import { button, byKey, classes, el } from "../base/dom.js";
import { signed, t } from "../base/language.js";
import { chipsBySuit, suitChip } from "./cards.js";
import { group } from "./groups.js";
import { moveWords } from "./phrases.js";

/** @import { Turn } from "./turn.js" */
/** @import { Offer } from "./view.js" */

const MOST_IN_FULL = 6;
const LEAP = 5;

/** Picked by keyboard, the move needs only one more Enter. @param {Turn} turn @param {string} option @param {MouseEvent} tap */
function choose(turn, option, tap) {
  turn.pick(turn.option === option ? {} : { option });
  if (turn.option && !tap.detail) byKey("play")?.focus();
}

/** @param {Turn} turn @param {string} notation @param {Child} label @param {string} key */
const optionButton = (turn, notation, label, key = `move-${notation}`) =>
  button(key, label, () => {}, {
    onclick: (/** @type {MouseEvent} */ tap) => choose(turn, notation, tap),
    "aria-pressed": String(turn.option === notation),
  });

/** @param {Offer} offer @param {boolean} isShort @returns {Child} */
function labelOf({ move, notation, effect }, isShort) {
  const married = isShort && notation.match(/^marriage:(.)/)?.[1];
  const worth = move.nameTrump ? effect.meld : effect.points;
  let name = moveWords(move);
  if (married) name = chipsBySuit([`K${married}`, `Q${married}`]);
  else if (move.nameTrump) name = suitChip(move.nameTrump.suit ?? "");
  return [el("span", {}, name), Boolean(worth) && el("strong", {}, signed(worth ?? 0))];
}

/** One button has the bid, and the others step it. Above those that are listed, the last step goes on. @param {Turn} turn */
function bidButtons(turn) {
  const listed = turn.view.offers.flatMap(({ move }) => move.bid?.points ?? []);
  if (!listed.length) return null;
  const highest = listed[listed.length - 1];
  const step = turn.view.hasMoreMoves ? highest - (listed.at(-2) ?? highest) : 0;
  const bid = Number(turn.option.match(/^bid:(\d+)/)?.[1] ?? listed[0]);
  const place = bid > highest ? listed.length - 1 + (bid - highest) / step : listed.indexOf(bid);
  const stepper = (/** @type {string} */ key, /** @type {string} */ sign, /** @type {number} */ by) => {
    const to = Math.max(0, place + by);
    const next = listed[to] ?? highest + step * (to - listed.length + 1);
    const go = next !== bid && (() => turn.pick({ option: `bid:${next}` }));
    return button(key, sign, go, { class: "step", "aria-label": t(key) });
  };
  return [
    optionButton(turn, `bid:${bid}`, t("bid of", { bid }), "move-bid"),
    stepper("bid less", "−", -1),
    stepper("bid more", "+", 1),
    stepper("bid much more", "++", LEAP),
  ];
}

/** Another seat might hold any meld, which is too many for the table. @param {Turn} turn @param {Offer[]} melds */
function meldsButton(turn, melds) {
  const list = () => {
    const chosen = new AbortController();
    const buttons = melds.map(({ move, notation }) =>
      button(`move-${notation}`, moveWords(move), () => {
        chosen.abort();
        turn.referee.makeMove(notation);
      }),
    );
    return ask(t("melds"), el("div", { class: "pairs" }, buttons), [["close", t("cancel")]], chosen.signal);
  };
  return melds.length > 0 && button("melds", t("declares"), list);
}

/** @param {Turn | undefined} turn */
export function drawOptions(turn) {
  if (!turn) return null;
  const folded = turn.isOwn ? [] : turn.options.filter(({ move }) => move.declare);
  const shown = turn.options.filter((offer) => !folded.includes(offer));
  const bids = bidButtons(turn);
  if (!turn.options.length && !bids) return null;
  const areMany = shown.length > MOST_IN_FULL;
  const buttons = shown.map((offer) => optionButton(turn, offer.notation, labelOf(offer, areMany)));
  const isNaming = shown.some(({ move }) => move.nameTrump);
  const look = classes("options", bids ? "bidding" : isNaming ? "naming" : areMany && "many");
  return group(look, t("other moves"), [meldsButton(turn, folded), buttons, bids]);
}
