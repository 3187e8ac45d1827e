// What each game adds to the table: how it looks and what it is called. Which moves are legal, and what they do, is
// the server's to say.

import { binoklis } from "./binoklis.js";
import { tabinet } from "./tabinet.js";

/** @import { Cues } from "../table/acting.js" */
/** @import { Scene } from "../table/table.js" */
/** @import { Turn } from "../table/turn.js" */
/** @import { View } from "../table/view.js" */

/** @typedef {{seat: number, card: string, capture: string[], from: DOMRect | undefined}} Laid A card being played. */

/**
 * @typedef {object} Lesson A short match with tips, for someone new to the game.
 * @property {Api.Options} options
 * @property {string} seed
 * @property {string} essentials The key of what has to be known before the first move.
 * @property {[tip: string, fits: (view: View) => unknown][]} tips A turn gets the first that fits and is new.
 */

/**
 * @typedef {object} Game
 * @property {string} name
 * @property {string[]} pack
 * @property {string[]} emblem
 * @property {[least: number, most: number]} targets
 * @property {Lesson} lesson
 * @property {boolean} playsOnSecondTap
 * @property {(options: Api.Options, variant: string) => Child} rules The rule book in brief.
 * @property {(view: View, card: string) => number} placeInHand
 * @property {(scene: Scene) => Child} field The cards in the middle of the table.
 * @property {(view: View, side: number) => Child[]} facts For a seat's box.
 * @property {(view: View) => string} prompt
 * @property {(turn: Turn) => Child[]} pickWords What the pick would do, or what it lacks.
 * @property {(turn: Turn) => string} playLabel
 * @property {(view: View, event: Api.Event) => Child} eventWords
 * @property {(view: View, events: Api.Event[]) => [label: string, bySide: number[]][]} tallies For a score sheet.
 * @property {(view: View, laid: Laid, cues: Cues) => Promise<void>} lay
 * @property {(view: View, event: Api.Event, cues: Cues) => Promise<void>} actOut It passes over what it does not know.
 */

/** @type {Record<string, Game>} */
export const GAMES = { binoklis, tabinet };
