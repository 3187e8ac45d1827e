// As much of Tabinet's rules as choosing a capture needs. A big table has too many for the server to list.

const ACE_HIGH = 11;
const valueOf = (card) => " A23456789T JQK".indexOf(card[0]);
const playedValue = (card) => (card[0] === "A" ? ACE_HIGH : valueOf(card));

function countsOf(cards) {
  const counts = Array(15).fill(0);
  for (const card of cards) counts[valueOf(card)]++;
  return counts;
}

/** Whether `card` can take all of `chosen`, with the help of any of `spare`. */
export function canTake(card, chosen, spare = []) {
  const value = playedValue(card);
  const [must, may] = [countsOf(chosen), countsOf(spare)];
  const deadEnds = new Set();

  function using(worth, need, largest) {
    const rank = worth === ACE_HIGH ? 1 : worth;
    const from = must[rank] ? must : may; // a chosen card serves as well as a spare one
    if (worth > need || !from[rank]) return false;
    from[rank]--;
    const fits = fills(need - worth, largest);
    from[rank]++;
    return fits;
  }

  function fills(need, largest) {
    for (let worth = Math.min(need, largest); worth > 0; worth--) if (using(worth, need, worth)) return true;
    if (need) return false;
    const highest = must.findLastIndex(Boolean);
    const key = `${must}/${may}`;
    if (highest < 0) return true;
    if (deadEnds.has(key)) return false;
    deadEnds.add(key);
    return using(highest, value, value) || (highest === 1 && using(ACE_HIGH, value, value));
  }

  const total = chosen.reduce((sum, each) => sum + valueOf(each), 0);
  const raised = Array.from({ length: value >= ACE_HIGH ? must[1] + 1 : 1 }, (_, aces) => total + 10 * aces);
  return chosen.length > 0 && (spare.length > 0 || raised.some((sum) => sum % value === 0)) && fills(0, 0);
}

/** The table cards that can join those chosen in some capture. */
export function takeable(card, chosen, table) {
  const spare = table.filter((each) => !chosen.includes(each));
  const byRank = {};
  return spare.filter((each) => (byRank[each[0]] ??= canTake(card, [...chosen, each], spare.filter((other) => other !== each))));
}

export function pointsOf(cards, rules) {
  return cards.filter((card) => "ATJQK".includes(card[0]) || card === "2C").length + cards.includes(`T${rules.doubleTen}`);
}

/** The total that a capture would burn at, or 0 if it is safe. */
export function burnsAt(view, card, capture) {
  const { rules, table, tablas } = view;
  const side = view.seat % view.totals.length;
  if (!rules.exactTarget || view.out.includes(side) || !capture.length) return 0;
  const last = !view.stock && view.handSizes.reduce((a, b) => a + b) === 1;
  const cancels = rules.tablasCancel && tablas.some((count, other) => count && other !== side);
  const gains = [pointsOf([card, ...capture], rules) + (capture.length === table.length && !cancels && (rules.lastCardTabla || !last))];
  if (last) {
    const leftovers = rules.leftoversToDealer && view.dealer % view.totals.length !== side ? [] : table.filter((each) => !capture.includes(each));
    const cards = view.piles[side] + 1 + capture.length + leftovers.length;
    const most = rules.mostCards ? view.piles.every((count, other) => other === side || count < cards) : cards >= 27;
    gains.push(pointsOf(leftovers, rules), most ? 3 : 0);
  }
  let total = view.totals[side];
  for (const gain of gains) if ((total += gain) >= rules.target) break;
  return total > rules.target ? total : 0;
}
