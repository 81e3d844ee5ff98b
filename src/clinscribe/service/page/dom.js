// Builds elements. Text is only ever appended as text, so nothing that was said can become markup.

export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child));
  return element;
}

export const button = (label, action, kind = "plain", more = {}) =>
  h(`button.${kind}`, { type: "button", onclick: reporting(action), ...more }, label);

export const field = (label, control, hint) =>
  h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));

export const select = (name, options, chosen, more = {}) =>
  h("select", { name, ...more }, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

export const chip = (text, kind = "plain") => h(`span.chip.${kind}`, {}, text);

let noticeTimer;

export function notify(message, kind = "done") {
  const notice = document.getElementById("notice");
  fill(notice, h(`p.${kind}`, {}, message));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(notice), kind === "done" ? 4000 : 12000);
}

export const reporting = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    notify(error.message, "failed");
  }
};

// Runs `action` on the form's data, and shows inside the form why it failed.
export function form(selector, action, ...children) {
  const problem = h("p.problem", { role: "alert" });
  let isBusy = false;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    element.setAttribute("aria-busy", "true");
    fill(problem);
    try {
      await action(new FormData(element));
    } catch (error) {
      fill(problem, error.message);
    }
    isBusy = false;
    element.removeAttribute("aria-busy");
  };
  const element = h(selector, { onsubmit, autocomplete: "off" }, children.slice(0, -1), problem, children.at(-1));
  return element;
}

export function dialog(title, body, confirm, action, kind = "primary") {
  const submit = async (data) => {
    const after = await action(data);
    box.close();
    after?.();
  };
  const actions = h("div.actions", {}, button(confirm ? "Cancel" : "Close", () => box.close()), confirm && h(`button.${kind}`, {}, confirm));
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form("form", submit, h("h2", {}, title), body, actions));
  document.body.append(box);
  box.showModal();
}
