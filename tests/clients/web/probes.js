// What the tests ask of the page. It is run before the page's own scripts.

const control = (key) => document.querySelector(`[data-key="${key}"]`);
const isCutOff = (box) => box.scrollHeight > box.clientHeight + 2 || box.scrollWidth > box.clientWidth + 2;

/** Why a tap at the centre of this control would miss it, if it would. */
function whyMissed(key) {
  const place = control(key)?.getBoundingClientRect();
  if (!place) return "is missing";
  if (place.left < -1 || place.top < -1 || place.right > innerWidth + 1 || place.bottom > innerHeight + 1) {
    return "is out of view";
  }
  if (Math.min(place.width, place.height) < 20) return `is only ${place.width} by ${place.height}`;
  const hit = document.elementFromPoint(place.x + place.width / 2, place.y + place.height / 2)?.closest("[data-key]");
  if (hit !== control(key)) return `is under ${hit?.dataset.key}`;
  return !control(key).dataset.card && isCutOff(control(key)) && "has its label cut off";
}

window.probe = {
  control,

  problems(keys) {
    const screen = document.getElementById("screen");
    const parts =
      ".box, .box .chip, .contract, .caption, .options, .options > *, .actions > *, .field:has(.laid-out), dialog";
    const isInPlay = document.querySelector(".table:not(.study)") && !probe.isOver();
    return [
      ...keys.map((key) => whyMissed(key) && `${key} ${whyMissed(key)}`),
      document.body.textContent.match(/.*(undefined|NaN|\[object|[{|}]|[A-Z]+_[A-Z]+).*/)?.[0],
      screen.scrollWidth > screen.clientWidth && "the screen scrolls sideways",
      isInPlay && !probe.mayScroll && isCutOff(screen) && `the table scrolls: ${screen.textContent}`,
      ...[...document.querySelectorAll(parts)].map((part) => isCutOff(part) && `${part.textContent} is cut off`),
    ].filter(Boolean);
  },

  isOver: () => Boolean(document.querySelector(".actions :is([data-key=review], [data-key=withdraw])")),

  places() {
    const placeOf = (each) => [each.dataset.key, Object.values(each.getBoundingClientRect().toJSON()).join()];
    return Object.fromEntries([...document.querySelectorAll("button")].map(placeOf));
  },

  waitingFor() {
    // The page hears that a dialog has closed a frame later. Until then, the table is as it was before the answer.
    if (document.querySelector("dialog:not([open])")) return null;
    if (document.querySelector("dialog")) return "dialog";
    if (probe.isOver()) return "over";
    return document.querySelector("[data-turn]") && "turn";
  },

  sit(bookmark) {
    localStorage[`match ${bookmark.matchId}`] = JSON.stringify(bookmark);
    history.replaceState(null, "", `#match=${bookmark.matchId}`);
    dispatchEvent(new Event("hashchange"));
  },

  setHidden(hidden) {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  },

  /** Copies each reply as the page reads it, since the browser keeps no body for a stream. */
  overhear(heard) {
    const plain = fetch;
    window.fetch = async (...request) => {
      const response = await plain(...request);
      const [reader, id] = [response.clone().body.getReader(), Math.random()];
      const copy = async () => {
        for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
          heard(id, Array.from(chunk.value, (byte) => String.fromCharCode(byte)).join(""));
        }
      };
      copy().catch(() => {});
      return response;
    };
  },
};
