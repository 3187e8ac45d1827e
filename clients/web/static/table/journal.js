// The events of a match, deal by deal. The log, the score sheets and each seat's last move are read from it.

/** @typedef {{number: number, events: Api.Event[], scores?: Api.SideScore[]}} Deal */

export class Journal {
  /** @type {Deal[]} */
  deals = [];

  /** @param {Api.Event[]} events Those before the start of a deal are passed over. */
  constructor(events = []) {
    for (const event of events) this.note(event);
  }

  /** @param {Api.Event} event */
  note(event) {
    if (event.dealStarted) this.deals.push({ number: event.dealStarted.dealNumber ?? 0, events: [] });
    const deal = this.deals.at(-1);
    deal?.events.push(event);
    if (deal && event.dealScored) deal.scores = event.dealScored.sides;
  }

  /** Those of the latest deal. */
  get events() {
    return this.deals.at(-1)?.events ?? [];
  }

  /** @param {number} count */
  lastPlays(count) {
    const plays = this.events.flatMap(({ moved }) =>
      moved?.move?.play ? [{ seat: moved.seat ?? 0, card: moved.move.play.card ?? "" }] : [],
    );
    return count ? plays.slice(-count) : [];
  }

  /** The seat's latest move in this deal, after the meld that it declared just before, if it did. @param {number} seat */
  lastMoves(seat) {
    const moves = this.events.flatMap(({ moved }) => (moved?.seat === seat && moved.move ? [moved.move] : []));
    const told = moves.filter((move) => !move.draw).slice(-2);
    return told[0]?.declare ? told : told.slice(-1);
  }

  /** @param {number} seat */
  ranOutOfTime(seat) {
    const changes = this.deals.flatMap((deal) => deal.events.flatMap((event) => event.seatChanged ?? []));
    return changes.findLast((change) => change.seat?.seat === seat)?.cause === "SEAT_CHANGE_TIMED_OUT";
  }

  /** @param {number | undefined} seat */
  hasMoved(seat) {
    return this.deals.some((deal) => deal.events.some(({ moved }) => moved && moved.seat === seat));
  }
}
