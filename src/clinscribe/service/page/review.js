// A draft beside its transcript.

import { actions } from "./actions.js";
import { call } from "./api.js";
import { button, chip, dialog, fill, h, notify, reporting } from "./dom.js";
import { EDITORS } from "./editors.js";
import { transcriptPane } from "./transcript.js";
import { ORDER_TYPES, TASKS, evidenceOf, patientId, summary, term, titled, when } from "./words.js";
import { standing } from "./worklist.js";

const KEYS = [["↑ ↓", "choose"], ["A", "accept"], ["E", "edit"], ["R", "reject"], ["P", "play"]];
const DECISIONS = { accepted: "Accepted", rejected: "Rejected", pending: "To check" };

export async function review(id, setup, signal) {
  const [loaded, rows] = await Promise.all([call("GET", `drafts/${id}`), call("GET", `drafts/${id}/rows`)]);
  const page = { draft: loaded, change, reload, choosePending, settled: () => saving };
  const { task } = loaded;
  const heading = h("div.heading");
  const title = h("div.title");
  const list = h("div.scroller", { onkeydown: reporting(onKey) });
  const transcript = transcriptPane(loaded, signal, choose);
  let [entries, suggestions, chosen, saving, conflicts] = [new Map(), [], null, Promise.resolve(), 0];
  const isOpen = () => page.draft.status === "draft";

  // One at a time, so that each is made on the version that the last one gave.
  function change(method, path, body) {
    const seen = conflicts;
    const saved = saving.then(async () => {
      if (seen !== conflicts) return; // it was meant for values that a colleague has since changed
      try {
        page.draft = await call(method, `drafts/${id}${path}`, body && { version: page.draft.version, ...body });
        draw();
      } catch (error) {
        if (error.status === 409) await reload().finally(() => conflicts++);
        throw error;
      }
    });
    saving = saved.catch(() => {});
    return saved;
  }

  async function reload() {
    page.draft = await call("GET", `drafts/${id}`);
    draw();
  }

  function choose(name, { plays = true } = {}) {
    chosen = name;
    for (const [each, { element }] of entries) {
      element.classList.toggle("chosen", each === name);
      element.tabIndex = each === name ? 0 : -1;
      for (const control of element.querySelectorAll("button")) control.tabIndex = element.tabIndex;
    }
    transcript.highlight(name);
    const entry = entries.get(name);
    if (entry && !entry.element.contains(document.activeElement)) entry.element.focus();
    if (entry && plays) transcript.play(entry.evidence);
  }

  function choosePending() {
    const names = [...entries.keys()];
    const at = names.indexOf(chosen) + 1;
    const next = [...names.slice(at), ...names.slice(0, at)].find((name) => entries.get(name).kind === "pending");
    if (next) choose(next);
  }

  async function decide(item, decision) {
    await change("PATCH", "", { items: [{ key: item.key, decision }] });
    if (item.decision === "pending") choosePending();
  }

  async function edit(found, { key, set_aside, evidence }, quote) {
    await saving;
    found = page.draft.items[key]?.finding ?? found;
    const { body, read } = EDITORS[task](found, { draft: page.draft, rows, quote });
    const { version } = page.draft;
    const said = quote && h("blockquote", {}, quote);
    dialog(key == null ? TASKS[task].add : "Edit", [said, body], "Save", async (data) => {
      // The version that the editor was opened on, so that saving again cannot undo a colleague's change unseen.
      await change("PATCH", "", { version, items: [{ key, set_aside, evidence, ...read(data) }] });
      return () => choose(`item ${key ?? page.draft.items.length - 1}`, { plays: false });
    });
  }

  function addOwn() {
    const { quote, ...span } = transcript.selected() ?? {};
    edit({}, { evidence: quote && [span] }, quote);
  }

  function entry(name, kind, evidence, commands, ...content) {
    const onclick = (event) => choose(name, { plays: !event.target.closest("button") });
    const element = h(`li.entry.${kind}`, { tabindex: -1, onclick }, content);
    entries.set(name, { element, kind, evidence, commands: isOpen() ? commands : {} });
    return element;
  }

  function valueEntry(item) {
    const { finding, decision, origin } = item;
    const [name, value, more] = summary(task, finding);
    const evidence = evidenceOf(finding);
    const commands = {
      a: () => decide(item, "accepted"),
      r: () => decide(item, "rejected"),
      e: () => edit(finding, item, quoted(evidence)),
    };
    const control = (label, command, isOn) => button(label, command, "small", { "aria-label": `${label} ${name}`, "aria-pressed": isOn?.toString() });
    const doubt = decision === "pending" && finding.confidence != null && !finding.flags.length && `${Math.floor(100 * finding.confidence)}% sure`;
    return entry(
      `item ${item.key}`,
      decision,
      evidence,
      commands,
      h("span.state", { role: "img", "aria-label": DECISIONS[decision], title: DECISIONS[decision] }),
      h(
        "div.what",
        {},
        task !== "record" && h("div.name", {}, name),
        h(task === "record" ? "span.statement" : "b.value", {}, value),
        more && h("span.qualifier", {}, more, item.taken_at?.slice(0, 10) < page.draft.at.slice(0, 10) && ", the day before"),
        [...finding.flags.map(term), doubt].map((text) => text && chip(text, "warn")),
        origin !== "proposed" && chip(titled(origin)),
      ),
      isOpen() && h("div.controls", {}, control("Accept", commands.a, decision === "accepted"), control("Edit", commands.e), control("Reject", commands.r, decision === "rejected")),
    );
  }

  function asideEntry({ why, evidence }, at) {
    const guesses = suggestions[at] ?? [];
    const [fields] = guesses;
    const commands = { e: () => edit(fields ?? {}, { set_aside: at }, quoted(evidence)) };
    const addAtOnce = async () => {
      await change("PATCH", "", { items: guesses.map((fields) => ({ set_aside: at, fields })) });
      choose(`item ${page.draft.items.length - 1}`, { plays: false });
      notify("Added.");
    };
    commands.a = fields ? addAtOnce : commands.e;
    const offer = fields && button(`Add ${guesses.map(offered).join(" and ")}`, commands.a, "small");
    return entry(
      `aside ${at}`,
      "aside",
      evidence,
      commands,
      h("div.what", {}, h("div.name", {}, term(why)), evidence.length > 0 && h("q", {}, quoted(evidence))),
      isOpen() && h("div.controls", {}, offer, button(fields ? "Other…" : "Add…", commands.e, "small")),
    );
  }

  // What one press would add, so that nothing is accepted unseen.
  function offered(fields) {
    if (task === "record") return `to ${titled(fields.field)}`;
    if (task === "orders") return `${ORDER_TYPES[fields.order_type].toLowerCase()}: ${[fields.order_type === "medication" && fields.action, ...Object.values(fields.details)].filter(Boolean).join(" ")}`;
    const [name, ...rest] = summary(task, { ...fields, name: rows.find((row) => row.id === fields.id).name });
    return `${name}: ${rest.filter(Boolean).join(" ")}`;
  }

  function groups() {
    const { items, fields } = page.draft;
    if (task === "record") return fields.map((name) => [titled(name), items.filter((item) => item.finding.field === name)]);
    return [[null, items]];
  }

  function draw() {
    const { draft } = page;
    const hadFocus = list.contains(document.activeElement);
    const facts = [TASKS[task].name, draft.flowsheet, draft.encounter?.replace("/", " "), when(draft.at)];
    const signature = draft.signed_by && `Signed by ${draft.signed_by}, ${when(draft.signed_at)}`;
    fill(
      heading,
      h("div", {}, h("h1", {}, `Patient ${patientId(draft.patient)}`, standing(draft)), h("p.note", {}, [...facts, signature].filter(Boolean).join(" · "))),
      h("div.actions", {}, actions(page, setup)),
    );
    const progress = isOpen() && (draft.pending ? chip(`${draft.pending} to check`, "warn") : chip("Ready to sign", "good"));
    fill(title, h("h2", {}, TASKS[task].name, progress), isOpen() && button(TASKS[task].add, addOwn, "small"));

    entries = new Map();
    const taken = new Set(draft.items.filter((item) => item.decision !== "rejected").map((item) => item.set_aside));
    const values = groups().map(([name, items]) => items.length > 0 && [name && h("h3", {}, name), h("ul", {}, items.map(valueEntry))]);
    const aside = draft.set_aside.map((each, at) => !taken.has(at) && asideEntry(each, at)).filter(Boolean);
    const { scrollTop } = list;
    fill(
      list,
      !draft.items.length && h("p.empty", {}, "Nothing was found in what was said."),
      values,
      aside.length > 0 && [h("h3.aside", {}, `Heard, but set aside (${aside.length})`), h("ul", {}, aside)],
    );
    list.scrollTop = scrollTop;
    transcript.mark([...entries].flatMap(([owner, { kind, evidence }]) => evidence.map((quote) => ({ ...quote, owner, kind }))));
    const focused = document.activeElement;
    choose(entries.has(chosen) ? chosen : ([...entries].find(([, { kind }]) => kind === "pending") ?? [...entries][0])?.[0], { plays: false });
    entries.get(chosen)?.element.setAttribute("data-first", "");
    if (!hadFocus && focused !== document.body) focused.focus();
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !entries.has(chosen)) return;
    const names = [...entries.keys()];
    const move = (by) => () => choose(names[names.indexOf(chosen) + by] ?? chosen);
    const { commands, element } = entries.get(chosen);
    const moves = { arrowdown: move(1), arrowup: move(-1), p: move(0) };
    // A key that is held down must not accept one value after another.
    const command = { ...moves, ...(!event.repeat && { ...commands, enter: event.target === element && commands.e }) }[event.key.toLowerCase()];
    if (!command) return;
    event.preventDefault();
    return command();
  }

  draw();
  if (isOpen() && loaded.set_aside.length) {
    // Without them, each thing set aside can still be added through its editor.
    call("GET", `drafts/${id}/suggestions`).then((found) => ((suggestions = found), signal.aborted || draw()), () => {});
  }
  const keys = h("p.keys", {}, KEYS.map(([key, meaning]) => h("span", {}, h("kbd", {}, key), meaning)));
  return h("div.review", {}, heading, h("div.panes", {}, transcript.element, h("section.pane.card", {}, title, list, keys)));
}

const quoted = (evidence) => evidence.map(({ quote }) => quote).join(" … ");
