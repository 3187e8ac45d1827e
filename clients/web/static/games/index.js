// What each game adds to the table: how it looks and what it is called. Which moves are legal, and what they do, is
// the server's to say.

import { auction } from "./auction.js";
import { binoklis } from "./binoklis.js";
import { tabinet } from "./tabinet.js";

/** @import { Cues } from "../table/acting.js" */
/** @import { Scene } from "../table/table.js" */
/** @import { Turn, Ways } from "../table/turn.js" */
/** @import { View } from "../table/view.js" */

/** @typedef {{seat: number, card: string, capture: string[], from: DOMRect | undefined}} Laid A card being played. */

/**
 * @typedef {object} Lesson A short match with tips, for someone new to the game.
 * @property {Api.Options} options
 * @property {Record<string, string>} seeds By variant. Each deals cards that show what the tips speak of.
 * @property {(options: Api.Options) => (string | false | undefined)[]} essentials What has to be known before the first move.
 * @property {[tip: string, fits: (view: View) => unknown][]} tips A turn gets the first that fits and is new.
 */

/**
 * @typedef {object} Game
 * @property {string} name
 * @property {(options: Api.Options) => string[]} pack
 * @property {string[]} emblem
 * @property {(options: Api.Options) => [least: number, most: number]} targets
 * @property {Lesson} lesson
 * @property {boolean} playsOnSecondTap
 * @property {boolean} [hasLongHands]
 * @property {(options: Api.Options) => Child} rules The rule book in brief.
 * @property {(view: View, card: string) => number} placeInHand
 * @property {(scene: Scene) => Child} field The cards in the middle of the table.
 * @property {(view: View) => Child} aside What stands beside them.
 * @property {(view: View, seat: number) => Child[]} facts For a seat's box.
 * @property {(view: View) => Child[]} situation What a move has to be judged by, besides the hand and the totals.
 * @property {(turn: Turn) => Promise<{ways?: Ways, move?: Api.Move}>} [examine] For a pick that the list may lack.
 * @property {(view: View) => string} prompt
 * @property {(turn: Turn) => Child[]} pickWords What the pick would do, or what it lacks.
 * @property {(turn: Turn) => string} playLabel
 * @property {(view: View, event: Api.Event) => Child} eventWords
 * @property {(view: View, events: Api.Event[]) => [label: string, bySide: Child[]][]} tallies For a score sheet.
 * @property {(view: View, laid: Laid, cues: Cues) => Promise<void>} lay
 * @property {(view: View, event: Api.Event, cues: Cues) => Promise<void>} actOut It passes over what it does not know.
 * @property {(view: View, until?: AbortSignal) => Promise<unknown>} [showMelds] For when everyone has shown theirs.
 */

/** @type {Record<string, Game>} */
export const GAMES = { binoklis, tabinet, auction };
