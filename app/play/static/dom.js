// Building elements. Text only ever becomes text nodes, so nothing that a user types is markup.

/** `tag` may carry classes, as in "button.main". */
function build(namespace, tag, settings = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElementNS(`http://www.w3.org/${namespace}`, name || "div");
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(settings)) {
    if (value === false || value == null) continue;
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export const html = (...parts) => build("1999/xhtml", ...parts);
export const svg = (...parts) => build("2000/svg", ...parts);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false));
  return element;
}

export function button(label, onclick, kind = "", settings = {}) {
  return html(`button.button.${kind}`, { type: "button", onclick, ...settings }, label);
}

export function icon(name) {
  return svg("svg.icon", { "aria-hidden": "true" }, svg("use", { href: `/static/icons.svg#${name}` }));
}

/** `choices` are [value, label] pairs. */
export function select(choices, chosen, onchange, settings = {}) {
  const options = choices.map(([value, label]) =>
    html("option", { value, selected: String(value) === String(chosen) }, label),
  );
  return html("select", { onchange: (event) => onchange(event.target.value), ...settings }, options);
}

export function field(label, control, title) {
  return html("label.field", { title }, html("span", {}, label), control);
}

let toastTimer;
/** `kind` is "refusal" or "news". */
export function toast(text, kind = "refusal") {
  const element = document.getElementById("toast");
  element.textContent = text[0].toUpperCase() + text.slice(1);
  element.className = `shown ${kind}`;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.classList.remove("shown"), 4500);
}

/** Gives a scrolling element the class "has-more" while some of it lies below its edge. */
export function withScrollCue(element) {
  const update = () => element.classList.toggle("has-more", element.scrollHeight - element.scrollTop - element.clientHeight > 6);
  element.addEventListener("scroll", update);
  new ResizeObserver(update).observe(element);
  new MutationObserver(update).observe(element, { childList: true });
  return element;
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
export const isPhone = () => matchMedia("(max-width: 640px), (max-height: 480px)").matches;
