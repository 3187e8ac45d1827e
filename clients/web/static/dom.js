// Building the page. A string always becomes text, never markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child !== false && child != null);

export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
export const classes = (...names) => names.filter(Boolean).join(" ");
export const button = (key, label, onclick, more = {}) => el("button", { type: "button", "data-key": key, onclick, ...more }, label);
export const byKey = (key) => document.querySelector(`[data-key="${key}"]`);

/** Replaces what is in `parent`, keeping the keyboard on the control with the same key. */
export function show(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const scrolled = parent.querySelector(".scrolls")?.scrollTop;
  parent.replaceChildren(...present(children));
  if (scrolled) parent.querySelector(".scrolls")?.scrollTo(0, scrolled);
  if (key) byKey(key)?.focus({ preventScroll: true });
}

/** `choices` are [key, label] pairs, with the usual one last. Resolves to the key chosen, or "" on Escape. */
export function ask(title, body, choices) {
  const buttons = choices.map(([key, label], index) => {
    const usual = index === choices.length - 1;
    return button(key, label, () => box.close(key), { class: usual && "primary", autofocus: usual });
  });
  const content = el("div", { class: "content", tabindex: 0 }, body);
  const box = el("dialog", { "aria-label": title }, el("h2", {}, title), content, el("div", { class: "buttons" }, buttons));
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.addEventListener("close", () => {
      box.remove();
      resolve(box.returnValue);
    });
  });
}

export function notice(words) {
  const line = document.getElementById("notice");
  line.textContent = words;
  line.hidden = !words;
}

export function speak(words) {
  const log = document.getElementById("spoken");
  log.append(el("p", {}, words));
  if (log.childElementCount > 20) log.firstChild.remove();
}
