// Card faces, drawn from the shapes in index.html.

import { classes, el, svg } from "./dom.js";
import { cardName, moveName } from "./language.js";

const [LEFT, MIDDLE, RIGHT] = [39, 50, 61].map((x) => 50 + (x - 50) * 1.2);
const sides = (...rows) => rows.flatMap((y) => [[LEFT, y], [RIGHT, y]]);
const middle = (...rows) => rows.map((y) => [MIDDLE, y]);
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
const SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const TURNED = "rotate(180 50 70)";

const rankOf = (card) => card[0].replace("T", "10");
const colourOf = (card) => ("DH".includes(card[1]) ? "red" : "black");
const pip = (suit, x, y, scale) => svg("use", { href: `#${suit}`, transform: `translate(${x} ${y}) scale(${scale} ${y > 70 ? -scale : scale})` });

function face(card) {
  const [rank, suit] = card;
  const corner = (transform) => svg("g", { transform }, svg("text", { x: 16, y: 27, textLength: rank === "T" && 25, lengthAdjust: "spacingAndGlyphs" }, rankOf(card)), pip(suit, 15, 42, 0.9));
  let centre = pip(suit, 50, 70, suit === "S" ? 2.5 : 2);
  if (PIPS[rank]) centre = PIPS[rank].map(([x, y]) => pip(suit, x, y, 0.85));
  else if (rank !== "A") {
    const frame = svg("rect", { class: "frame", x: 28.5, y: 12, width: 43, height: 116, rx: 3 });
    centre = [frame, svg("use", { href: `#${rank}` }), svg("use", { href: `#${rank}`, transform: TURNED })];
  }
  return svg("svg", { viewBox: "0 0 100 140", "aria-hidden": "true" }, corner(), corner(TURNED), centre);
}

/** With `onclick` among its attributes, the card is a button. */
export function cardFor(card, { class: more, ...attributes } = {}) {
  const common = { class: classes("card", colourOf(card), more), "data-card": card, "aria-label": cardName(card) };
  const kind = attributes.onclick ? { type: "button" } : { role: "img" };
  return el(attributes.onclick ? "button" : "span", { ...common, ...kind, ...attributes }, face(card));
}

export const cardBack = () => el("span", { class: "card back" });

/** A card small enough for a line of text. */
export const chip = (card) => el("span", { class: `chip ${colourOf(card)}`, role: "img", "aria-label": cardName(card) }, `${rankOf(card)}${SYMBOLS[card[1]]}\ufe0e`);

export function moveChips(move) {
  if (!move.play) return moveName(move);
  return el("span", { class: "chips" }, chip(move.play.card), move.play.capture && [" ← ", move.play.capture.map(chip)]);
}
