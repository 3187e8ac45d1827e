// Tabinet, and Tablić: capturing from the table.

import { classes, el } from "../base/dom.js";
import { phrase, t } from "../base/language.js";
import { cardFor, chip, chips, chipsBySuit, packOf } from "../table/cards.js";
import { group } from "../table/groups.js";
import { markOf } from "../table/hand.js";
import { flyFrom, flyTo, pause, placeOf } from "../table/motion.js";
import { isolated, points, sideName } from "../table/phrases.js";
import { drawStock } from "../table/table.js";
import { examineCapture, sumWords, tapTableCard, waysOf, worthOf } from "./captures.js";
import { paragraphWith } from "./rulebook.js";

/** @import { Game } from "./index.js" */
/** @import { View } from "../table/view.js" */

const MOST_WITH_PICTURES = 12;

const keysOf = (/** @type {string[]} */ cards) => cards.map((card) => `table-${card}`);

/** @param {View} view @param {(effect: Api.Effect) => unknown} does */
const mayCause = (view, does) => view.offers.some(({ effect }) => does(effect));

/** The widest that this many cards can be and all be in view, over every number of rows, in CSS. @param {number} count */
function widthToFit(count) {
  const widths = [1, 2, 3, 4, 5, 6, 7, 8].map((rows) => `min(99cqw / ${Math.ceil(count / rows)}, 70cqh / ${rows})`);
  return `max(${widths.join(", ")})`;
}

/** @param {View} view @param {string[]} cards @param {number | undefined} seat Of the side that gets them. */
async function collect(view, cards, seat) {
  await flyTo(keysOf(cards), placeOf(`seat-${seat}`));
  view.table = view.table.filter((card) => !cards.includes(card));
  view.taking = [];
  if (seat !== undefined) view.piles[view.sideOf(seat)].push(...cards);
}

/** It names the rival whose tabla would go, if only one has any. @param {View} view */
function cancelWords(view) {
  const rivals = [...view.tablas.keys()].filter((side) => view.tablas[side] && side !== view.sideOf(view.near));
  return rivals.length === 1
    ? phrase("cancels tabla of", { name: isolated(sideName(view, rivals[0])) })
    : t("cancels tabla");
}

/** @type {Game} */
export const tabinet = {
  name: "tabinet",
  pack: () => packOf("AKQJT98765432", 1),
  emblem: ["TH", "2C"],
  targets: () => [1, 1000],
  playsOnSecondTap: false,
  aside: drawStock,
  examine: examineCapture,

  lesson: {
    options: { target: 11 },
    seeds: { tabinet: "1", tablic: "1" },
    essentials: () => [t("rules values")],
    tips: [
      ["tip refuse", (view) => view.mayMake((move) => move.refuse)],
      ["tip burn", (view) => mayCause(view, (effect) => effect.burn)],
      ["tip capture", (view) => mayCause(view, (effect) => effect.cardsTaken)],
      ["tip leave", (view) => !mayCause(view, (effect) => effect.cardsTaken)],
      ["tip tabla", (view) => mayCause(view, (effect) => effect.tabla)],
      ["tip sums", (view) => mayCause(view, ({ cardsTaken = 0 }) => cardsTaken > 2)],
      ["tip card points", (view) => mayCause(view, (effect) => effect.points)],
      ["tip most cards", (view) => view.rules.mostCards],
      ["tip 27 cards", (view) => !view.rules.mostCards],
    ],
  },

  rules(options) {
    const { target, deals, refusals, doubleTen } = options;
    const say = paragraphWith({ target, deals, refusals, suit: t(`suit ${doubleTen}`) });
    const burns = options.forcedLeftovers ? "rules burns forced" : "rules burns";
    const ending = options.exactTarget ? "rules exact" : "rules highest";
    return [
      say(options.deals ? "rules deals" : ending, options.partnerships && "rules partners"),
      say("rules capture", "rules values"),
      el("p", {}, phrase("rules example", { card: chip("QS"), one: chip("QD"), sum: chips(["TC", "3H"]) })),
      say("rules points", options.mostCards ? "rules most cards" : "rules 27 cards"),
      say("rules tablas", options.tablasCancel && "rules tablas cancel", !options.lastCardTabla && "rules last tabla"),
      say("rules hands", options.leftoversToDealer ? "rules leftovers dealer" : "rules leftovers"),
      say(options.exactTarget && !options.deals && burns),
      say(refusals && "rules refuse"),
    ];
  },

  placeInHand: (_, card) => 4 * worthOf(card) + "CDHS".indexOf(card[1]),

  field({ view, turn, marks }) {
    const ways = turn?.card ? waysOf(turn) : undefined;
    const cards = view.table.map((card) => {
      const isPicked = turn?.capture.includes(card) || view.taking.includes(card);
      const light = ways && !isPicked && (ways.addable?.includes(card) ? "open" : "dim");
      const mark = markOf(marks, (move) => move.play?.capture?.includes(card));
      const attributes = {
        class: classes(isPicked && "picked", light, mark),
        "data-key": `table-${card}`,
        "aria-pressed": String(isPicked),
        "aria-disabled": !turn && "true",
        onclick: () => turn && tapTableCard(turn, card),
      };
      return cardFor(card, attributes, view.table.length > MOST_WITH_PICTURES);
    });
    return el(
      "div",
      { class: "field" },
      group("spread", t("table"), cards, { "--fit": widthToFit(cards.length || 1) }),
    );
  },

  facts(view, seat) {
    const side = view.sideOf(seat);
    const tablas = view.tablas[side];
    return [t("card count", { count: view.piles[side].length }), tablas > 0 && t("tabla count", { count: tablas })];
  },

  situation: ({ table }) => [table.length ? [`${t("table")} `, chips(table)] : t("empty table")],

  prompt(view) {
    if (view.out.includes(view.sideOf(view.near))) return t("prompt burnt");
    const play = t(mayCause(view, (effect) => effect.cardsTaken) ? "prompt capture" : "prompt leave");
    return view.mayMake((move) => move.refuse) ? `${play} ${t("prompt refuse")}` : play;
  },

  pickWords(turn) {
    if (turn.option) return [t("refusing")];
    const effect = turn.offer?.effect;
    if (!effect) return [sumWords(turn)];
    if (!effect.cardsTaken) return [t(effect.declinesCapture ? "could capture" : "takes nothing")];
    const taken = t("takes", { cards: t("card count", { count: effect.cardsTaken }), points: points(effect.points) });
    return [taken, effect.cancelsTabla ? cancelWords(turn.view) : effect.tabla && t("tabla")];
  },

  playLabel: (turn) => t(turn.capture.length ? "take" : turn.card ? "leave on table" : "play card"),

  eventWords(view, { tableDealt, tablaMade, tablaCancelled, leftoversTaken, burnt }) {
    const side = (tablaMade ?? tablaCancelled ?? leftoversTaken ?? burnt)?.side;
    const name = isolated(sideName(view, side));
    if (tableDealt) return [`${t("table")} `, chips(tableDealt.cards ?? [])];
    if (tablaMade) return [name, `: ${t("tabla")}`];
    if (tablaCancelled)
      return phrase("tablas cancel", { name, other: isolated(sideName(view, tablaCancelled.otherSide)) });
    if (burnt) return [name, `: ${t("burnt")}`];
    const cards = leftoversTaken?.cards;
    return cards && phrase(side === undefined ? "leftovers left" : "leftovers", { name, cards: chips(cards) });
  },

  tallies(view, events) {
    const [cards, made, cancelled] = [0, 1, 2].map(() => view.totals.map(() => 0));
    for (const { moved, leftoversTaken, tablaMade, tablaCancelled } of events) {
      const capture = moved?.move?.play?.capture;
      if (capture) cards[view.sideOf(moved?.seat ?? 0)] += capture.length + 1;
      if (leftoversTaken?.side !== undefined) cards[leftoversTaken.side] += leftoversTaken.cards?.length ?? 0;
      if (tablaMade) made[tablaMade.side ?? 0]++;
      if (tablaCancelled) for (const side of [tablaCancelled.side, tablaCancelled.otherSide]) cancelled[side ?? 0]++;
    }
    const left = events.find((event) => event.leftoversTaken)?.leftoversTaken;
    /** @type {[string, Child[]][]} */
    const rows = [[t("tally cards"), cards]];
    if (left?.cards) {
      const bySide = view.totals.map((_, side) => (side === left.side ? chipsBySuit(left.cards ?? []) : "–"));
      rows.push([t("tally leftovers"), bySide]);
    }
    if (cancelled.some(Boolean)) rows.push([t("tally tablas"), made], [t("tally cancelled"), cancelled]);
    return rows;
  },

  async lay(view, { seat, card, capture, from }, { draw, tell }) {
    view.table.push(card);
    view.taking = capture.length ? [...capture, card] : [];
    await tell(0);
    await flyFrom(keysOf([card]), from);
    if (!capture.length) return;
    await pause(seat === view.seat ? 250 : 1000);
    await collect(view, view.taking, seat);
    draw();
  },

  async actOut(view, { moved, tableDealt, tablaMade, tablaCancelled, leftoversTaken, burnt }, { draw, tell }) {
    if (moved) await tell(moved.seat === view.seat ? 0 : 700);
    else if (tableDealt) {
      const { cards = [], refused = [] } = tableDealt;
      await flyTo(keysOf(refused), placeOf("stock"));
      view.table = [...cards];
      view.stock += refused.length - cards.length;
      await tell(0);
      await flyFrom(keysOf(cards), placeOf("stock"));
    } else if (leftoversTaken) {
      await tell(900);
      await collect(view, leftoversTaken.cards ?? [], leftoversTaken.side);
      draw();
    } else if (tablaMade || tablaCancelled || burnt) {
      if (tablaMade) view.tablas[tablaMade.side ?? 0]++;
      if (tablaCancelled) for (const side of [tablaCancelled.side, tablaCancelled.otherSide]) view.tablas[side ?? 0]--;
      if (burnt) view.out.push(burnt.side ?? 0);
      await tell(900);
    }
  },
};
