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
