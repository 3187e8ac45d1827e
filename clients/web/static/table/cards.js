// Card faces, drawn from the shapes in index.html, and cards small enough for a line of text.
// Binokel has the German suits, with an Ober and an Unter for the queen and the jack.

import { classes, el, svg } from "../base/dom.js";
import { dialect, t } from "../base/language.js";

/** @import { Attributes } from "../base/dom.js" */

const [LEFT, MIDDLE, RIGHT] = [37, 50, 63];
const sides = (/** @type {number[]} */ ...rows) => rows.flatMap((y) => [LEFT, RIGHT].map((x) => [x, y]));
const middle = (/** @type {number[]} */ ...rows) => rows.map((y) => [MIDDLE, y]);
/** @type {Record<string, number[][]>} */
const PIPS = {
  2: middle(34, 106),
  3: middle(34, 70, 106),
  4: sides(34, 106),
  5: [...sides(34, 106), ...middle(70)],
  6: sides(34, 70, 106),
  7: [...sides(34, 70, 106), ...middle(52)],
  8: [...sides(34, 70, 106), ...middle(52, 88)],
  9: [...sides(30, 57, 83, 110), ...middle(70)],
  T: [...sides(30, 57, 83, 110), ...middle(43.5, 96.5)],
};
/** The selector after each keeps a phone from drawing it as an emoji. @type {Record<string, string>} */
const SYMBOLS = { C: "♣\ufe0e", D: "♦\ufe0e", H: "♥\ufe0e", S: "♠\ufe0e" };
const TURNED = "rotate(180 50 70)";

/** @type {Record<string, string>} */
const GERMAN = { C: "acorns", D: "bells", H: "hearts", S: "leaves", Q: "O", J: "U" };

/** The name in the pack's own pattern, which is also the id of its shape. @param {string} letter */
const shapeOf = (letter) => (dialect === "binokel" && GERMAN[letter]) || letter;
const rankOf = (/** @type {string} */ card) => shapeOf(card[0]).replace("T", "10");
const colourOf = (/** @type {string} */ suit) => `suit-${shapeOf(suit)}`;

/** @param {string} card */
export const cardName = (card) => t("card", { rank: t(`rank ${card[0]}`), suit: t(`suit ${card[1]}`) });

/** @param {string} suit @param {number} x @param {number} y @param {number} scale */
const pip = (suit, x, y, scale, isTurned = y > 70) =>
  svg("use", {
    href: `#${shapeOf(suit)}`,
    transform: `translate(${x} ${y}) scale(${scale} ${isTurned ? -scale : scale})`,
  });

/** @param {string} card */
function centreOf([rank, suit]) {
  if (rank === "A") return pip(suit, 50, 70, suit === "S" ? 2.5 : 2);
  if (PIPS[rank]) return PIPS[rank].map(([x, y]) => pip(suit, x, y, 0.85));
  const frame = svg("rect", { class: "frame", x: 28.5, y: 12, width: 43, height: 116, rx: 3 });
  const href = `#${shapeOf(rank)}`;
  return [frame, svg("use", { href }), svg("use", { href, transform: TURNED })];
}

/** @param {string} card */
function fullFace(card) {
  const index = { x: 16, y: 27, textLength: card[0] === "T" && 25, lengthAdjust: "spacingAndGlyphs" };
  const corner = () => [svg("text", index, rankOf(card)), pip(card[1], 15, 42, 0.9)];
  return [corner(), svg("g", { transform: TURNED }, corner()), centreOf(card)];
}

/** @param {string} card */
const boldFace = (card) => [
  svg("text", { class: "bold", x: 50, y: 64 }, rankOf(card)),
  pip(card[1], 50, 102, 2.7, false),
];

/**
 * The element is the card's place, which stays still, and the face in it may lift or fly. With `onclick`, it is a button.
 * @param {string} card @param {Attributes} attributes
 * @param {boolean} isSmall It is too small for pips and pictures.
 */
export function cardFor(card, { class: look, label = cardName(card), ...attributes } = {}, isSmall = false) {
  const drawing = isSmall ? boldFace(card) : fullFace(card);
  const face = svg("svg", { class: "face", viewBox: "0 0 100 140", "aria-hidden": "true" }, drawing);
  const all = { class: classes("card", colourOf(card[1]), String(look ?? "")), "data-card": card, ...attributes };
  if (!attributes.onclick) return el("span", { role: "img", "aria-label": label, ...all }, face);
  return el("button", { type: "button", ...all }, face, el("span", { class: "unseen" }, String(label)));
}

export const cardBack = () => el("span", { class: "card" }, el("span", { class: "face back" }));

/** @param {string} suit @param {string[]} cards Any number of that suit. */
function chipOf(suit, cards) {
  const label = cards.map(cardName).join(", ") || t(`suit ${suit}`);
  const symbol = dialect === "binokel" ? svg("svg", { viewBox: "-10 -11 20 22" }, pip(suit, 0, 0, 1)) : SYMBOLS[suit];
  const look = classes("chip", colourOf(suit), cards.length > 1 && "several");
  return el("span", { class: look, role: "img", "aria-label": label }, cards.map(rankOf).join("\u2009"), symbol);
}

/** @param {string} card */
export const chip = (card) => chipOf(card[1], [card]);

/** A line may break between two chips, and not between one and its comma. @param {Child[]} some */
const inLine = (some) => some.filter(Boolean).map((each, index) => [index > 0 && el("wbr"), each]);

/** @param {string} suit */
export const suitChip = (suit) => chipOf(suit, []);

/** @param {string[]} cards */
export const chips = (cards) => inLine(cards.map(chip));

/** One chip for each suit, which takes far less room. @param {string[]} cards */
export function chipsBySuit(cards) {
  const byRank = cards.toSorted((a, b) => "ATKQJ98765432".indexOf(a[0]) - "ATKQJ98765432".indexOf(b[0]));
  const bySuit = Object.keys(SYMBOLS).map((suit) => {
    const ofSuit = byRank.filter((card) => card[1] === suit);
    return ofSuit.length > 0 && chipOf(suit, ofSuit);
  });
  return inLine(bySuit);
}

/** @param {string} ranks @param {number} copies */
export const packOf = (ranks, copies) =>
  [...ranks.repeat(copies)].flatMap((rank) => Object.keys(SYMBOLS).map((suit) => rank + suit));

/** Takes one copy of a card out of a list, and says whether it was there. @param {string[]} cards @param {string} card */
export function remove(cards, card) {
  const index = cards.indexOf(card);
  if (index >= 0) cards.splice(index, 1);
  return index >= 0;
}
