// Building the page. A string always becomes text, never markup.

/** @typedef {string | number | boolean | null | undefined | ((event: never) => unknown)} Value */
/** @typedef {Record<string, Value>} Attributes Also handlers, as "onclick", and custom properties, as "--size". */

const HANDLERS = /** @type {const} */ (["onclick", "oninput", "onchange", "onsubmit", "onkeydown", "onfocus"]);

/** @param {Child} child @returns {Node[]} */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child === null || child === undefined || child === "") return [];
  return [child instanceof Node ? child : new Text(String(child))];
}

/** @template {HTMLElement | SVGElement} E @param {E} node @param {Attributes} attributes @param {Child} children */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) Object.assign(node, { [name]: value });
    else if (name.startsWith("--")) node.style.setProperty(name, String(value));
    else node.setAttribute(name, value === true ? "" : String(value));
  }
  node.append(...nodesOf(children));
  return node;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {(string | false | undefined)[]} names */
export const classes = (...names) => names.filter(Boolean).join(" ");

/** @param {string} key */
export const byKey = (key) => /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${key}"]`));

/** @param {Event} event */
export const typedIn = (event) => /** @type {HTMLInputElement} */ (event.currentTarget).value;

/**
 * With nothing to do, a button is greyed out. It keeps its place, and the keyboard's focus.
 * @param {string} key @param {Child} label @param {(() => unknown) | false | undefined} onclick
 * @param {Attributes} more
 */
export const button = (key, label, onclick, more = {}) =>
  el("button", { type: "button", "data-key": key, "aria-disabled": !onclick && "true", onclick, ...more }, label);

/** @param {string} key @param {Child} label @param {string} href @param {string} look */
export const linkButton = (key, label, href, look = "") =>
  el("a", { class: classes("button", look), "data-key": key, href }, label);

/**
 * @param {string} key @param {string} label @param {[value: string, words: string][]} options
 * @param {string} chosen @param {(value: string) => unknown} choose
 */
export function select(key, label, options, chosen, choose) {
  const choices = options.map(([value, words]) => el("option", { value, selected: value === chosen }, words));
  const onchange = (/** @type {Event} */ event) => choose(typedIn(event));
  return el("label", {}, el("span", {}, label), el("select", { "data-key": key, onchange }, choices));
}

/** @param {Node} node */
const kindOf = (node) =>
  node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key} ${node.dataset.card}` : node.nodeName;

/**
 * Makes `parent` hold these children. An element that is there already is changed in place, so that it keeps the
 * focus, its scrolling, and a tap that has begun.
 * @param {Element} parent @param {Child[]} children
 */
export function show(parent, ...children) {
  const spare = [...parent.childNodes];
  const kept = nodesOf(children).map((wanted) => {
    const kind = kindOf(wanted);
    const index = spare.findIndex((node) => kindOf(node) === kind);
    return index < 0 ? wanted : update(spare.splice(index, 1)[0], wanted);
  });
  for (const node of [...parent.childNodes]) if (!kept.includes(node)) node.remove();
  kept.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

/** @param {Node} node @param {Node} wanted */
function update(node, wanted) {
  if (!(node instanceof HTMLElement && wanted instanceof HTMLElement)) return node.isEqualNode(wanted) ? node : wanted;
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) === value) continue;
    if (name === "style")
      node.style.cssText = value; // the page's security policy allows it only this way
    else node.setAttribute(name, value);
  }
  for (const name of HANDLERS) Object.assign(node, { [name]: wanted[name] });
  const value = wanted instanceof HTMLInputElement || wanted instanceof HTMLSelectElement ? wanted.value : undefined;
  show(node, [...wanted.childNodes]);
  if (value !== undefined && node !== document.activeElement) Object.assign(node, { value });
  return node;
}
