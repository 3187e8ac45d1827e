// What is on the screen. It follows the events one by one, and is made afresh from the state that they lead to.

import { listed, t } from "./language.js";

const isCard = (notation) => /^[2-9TJQKA][CDHS]$/.test(notation);

export function viewOf({ seats, position, ...state }) {
  const [[game, rules]] = Object.entries(position.rules);
  const { binoklis = {}, tabinet = {}, players } = position;
  const sides = rules.partnerships ? 2 : players;
  const zeros = (count) => Array(count).fill(0);
  const trick = binoklis.trick ?? [];
  const leader = (position.toMove - trick.length + players) % players;
  const earlier = (position.history ?? []).filter(isCard).slice(0, -trick.length || undefined);
  return {
    game,
    rules,
    seats,
    players,
    seat: position.seat,
    toMove: position.toMove,
    dealer: position.dealer,
    deal: position.dealNumber,
    hand: [...(position.hand ?? [])],
    handSizes: [...(position.handSizes ?? zeros(players))],
    stock: position.stockSize ?? 0,
    totals: [...(position.totals ?? zeros(sides))],
    out: [...(position.out ?? [])],
    piles: position.piles?.map((pile) => pile.cards?.length ?? 0) ?? zeros(sides),
    known: seats.map((_, seat) => [...(position.knownCards?.[seat].cards ?? [])]),
    table: [...(tabinet.table ?? [])],
    tablas: [...(tabinet.tablas ?? zeros(sides))],
    trump: binoklis.trumpCard,
    trick: trick.map((card, index) => ({ card, seat: (leader + index) % players })),
    lastTrick: game === "binoklis" && earlier.length > 0 && { cards: earlier.slice(-players), seat: leader },
    faceUp: seats.map((_, seat) => binoklis.faceUp?.[seat].cards?.map((up) => up.card) ?? []),
    moves: state.legalMoves ?? [],
    effects: state.effects ?? [],
    due: state.pointsDue ?? zeros(sides),
    result: state.result,
    waiting: state.status === "STATUS_WAITING",
    hints: !state.disableHints,
  };
}

export function clearForDeal(view, { dealNumber, dealer }) {
  const none = () => view.seats.map(() => []);
  Object.assign(view, { deal: dealNumber, dealer, hand: [], table: [], trick: [], faceUp: none(), known: none() });
  Object.assign(view, { stock: view.game === "tabinet" ? 52 : 48, trump: undefined, lastTrick: false, waiting: false });
  for (const counts of [view.handSizes, view.piles, view.tablas, view.due]) counts.fill(0);
}

export const sideOf = (view, seat) => seat % view.totals.length;

export function nameOf(view, seat) {
  const { name, bot } = view.seats[seat];
  if (name) return name;
  if (seat === view.seat) return t("you");
  return bot && view.players === 2 && view.seat !== undefined ? t("bot") : `${t(bot ? "bot" : "player")} ${seat + 1}`;
}

export const sideName = (view, side) => listed(view.seats.filter((seat) => seat.side === side).map(({ seat }) => nameOf(view, seat)));

export function remove(cards, card) {
  const index = cards.indexOf(card);
  if (index >= 0) cards.splice(index, 1);
  return index >= 0;
}
