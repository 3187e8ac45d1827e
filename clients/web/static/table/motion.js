// Pauses and flying cards, at the pace that the player has chosen.

import { byKey } from "../base/dom.js";
import { recall } from "../base/memory.js";

/** @type {Record<string, number>} */
export const PACES = { relaxed: 1.6, normal: 1, quick: 0.5, instant: 0 };
const FLIGHT_MS = 320;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export const chosenPace = () => recall("pace") ?? "normal";
let slowest = Infinity;
const pace = () => (document.hidden ? 0 : Math.min(PACES[chosenPace()] ?? 1, slowest));

/** For when there is no time for the player's own pace. @param {number} pace As in PACES, or Infinity. */
export function limitPace(pace) {
  slowest = pace;
}

/** @param {number} ms */
export async function pause(ms) {
  if (ms * pace()) await new Promise((resolve) => setTimeout(resolve, ms * pace()));
}

/** @param {string} key */
export const placeOf = (key) => byKey(key)?.getBoundingClientRect();

/** @param {string[]} keys @param {DOMRect | undefined} place @param {"normal" | "reverse"} direction */
async function fly(keys, place, direction) {
  if (!place || !pace() || calm.matches) return;
  const faces = keys.flatMap((key) => byKey(key)?.firstElementChild ?? []);
  const flights = faces.map((face, index) => {
    const here = face.getBoundingClientRect();
    const x = place.x + place.width / 2 - here.x - here.width / 2;
    const y = place.y + place.height / 2 - here.y - here.height / 2;
    const away = { translate: `${x}px ${y}px`, scale: 0.6, opacity: direction === "normal" ? 0.7 : 0, offset: 0 };
    const timing = { duration: FLIGHT_MS * pace(), delay: Math.min(index, 12) * 25 * pace(), easing: "ease-out" };
    return face.animate([away], { ...timing, direction, fill: "both" });
  });
  await Promise.race([Promise.allSettled(flights.map((flight) => flight.finished)), pause(3 * FLIGHT_MS)]);
  for (const flight of flights) flight.cancel();
}

/** @param {string[]} keys @param {DOMRect | undefined} place */
export const flyFrom = (keys, place) => fly(keys, place, "normal");

/** @param {string[]} keys @param {DOMRect | undefined} place */
export const flyTo = (keys, place) => fly(keys, place, "reverse");
