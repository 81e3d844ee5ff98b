// The controls for each task's values. An editor gives its `body`, and `read` turns the form's data into a change.

import { field, fill, h, select } from "./dom.js";
import { ORDER_TYPES, titled } from "./words.js";

const ASSERTIONS = ["present", "absent", "possible", "past", "other_person"];
const DOSING = ["strength", "form", "dose", "dose_max", "unit", "dosing", "route", "frequency", "duration", "as_needed"];
const DETAILS = {
  medication: ["drug", ...DOSING],
  lab: ["test"],
  imaging: ["modality", "side", "site"],
  followup: ["interval"],
};
const LABELS = { dose_max: "Up to", dosing: "Or the dose in words", modality: "Study", interval: "Due in", timing: "When" };

const input = (name, value, more = {}) => h("input", { name, value, ...more });
const tick = (type, name, value, checked, label) => h("label.tick", {}, input(name, value, { type, checked }), label);
const listed = (names) => names.map((name) => [name, titled(name)]);
const trimmed = (data, name) => data.get(name)?.trim() || null;

function flowsheet(found, { rows }) {
  const groups = [...Map.groupBy(rows, (row) => row.group ?? "Rows")].map(([label, members]) =>
    h("optgroup", { label }, members.map(({ id, name }) => h("option", { value: id, selected: id === found.id }, name))),
  );
  const rowChoice = h("select", { name: "id", required: true, onchange: draw }, h("option", { value: "" }, "Choose a row"), groups);
  const control = h("div");
  const row = () => rows.find(({ id }) => id === rowChoice.value);

  function draw() {
    if (!row()) return fill(control);
    const { id, value_type: type, value_enum: options, unit, range } = row();
    const value = id === found.id ? found.value : null;
    if (options) {
      const kind = type === "MULTI_SELECT" ? "checkbox" : "radio";
      const ticks = options.map((option) => tick(kind, "value", option, [value].flat().includes(option), option));
      return fill(control, h("fieldset.options", {}, h("legend", {}, "Value"), ticks));
    }
    const more = { required: true, autofocus: value != null, ...(type === "NUMERIC" && { type: "number", step: "any" }) };
    const shownUnit = unit ?? (id === found.id && found.unit);
    const hint = range?.every((bound) => bound != null) && `Expected from ${range[0]} to ${range[1]}`;
    fill(control, field(shownUnit ? `Value (${shownUnit})` : "Value", input("value", value, more), hint));
  }

  function read(data) {
    const type = row().value_type;
    if (!data.has("value")) throw new Error("Choose a value.");
    const value = type === "MULTI_SELECT" ? data.getAll("value") : type === "NUMERIC" ? Number(data.get("value")) : data.get("value");
    return { fields: { id: row().id, value, time: trimmed(data, "time"), unit: row().id === found.id ? found.unit : null } };
  }

  draw();
  return { read, body: [field("Row", rowChoice), control, field("Time", input("time", found.time, { type: "time" }), "Leave empty for the time of dictation")] };
}

function orders(found, { quote }) {
  const type = select("order_type", Object.entries(ORDER_TYPES), found.order_type, { onchange: draw });
  const controls = h("div.columns");
  const details = found.details ?? {};
  const keys = () => [...new Set([...DETAILS[type.value], ...(type.value === found.order_type ? Object.keys(details) : []), "timing", "note"])];

  function control(key, at) {
    const [label, value] = [LABELS[key] ?? titled(key), details[key]];
    if (key === "as_needed") return tick("checkbox", key, "yes", value, label);
    if (key === "side") return field(label, select(key, [["", "None"], ...listed(["left", "right", "both"])], value));
    if (key.startsWith("dose")) return field(label, input(key, value, { type: "number", step: "any", min: 0 }));
    const isName = at === 0 && type.value !== "followup";
    return field(label, input(key, value ?? (isName ? (found.description ?? quote) : null), { required: isName, autofocus: at === 0 }));
  }

  function draw() {
    const action = type.value === "medication" && field("Action", select("action", listed(["new", "change", "renew", "stop"]), found.action));
    fill(controls, action, keys().map(control));
  }

  function read(data) {
    const given = keys().filter((key) => trimmed(data, key));
    const typed = (key) => (key === "as_needed" ? true : key.startsWith("dose") ? Number(data.get(key)) : trimmed(data, key));
    const fields = { order_type: type.value, action: data.get("action") ?? (found.action === "stop" ? "stop" : "new"), reason: trimmed(data, "reason") };
    return { fields: { ...fields, details: Object.fromEntries(given.map((key) => [key, typed(key)])) } };
  }

  draw();
  return { read, body: [field("Type", type), controls, field("Reason", input("reason", found.reason))] };
}

function record(found, { draft, quote }) {
  const text = h("textarea", { name: "text", rows: 4, required: true, autofocus: true, spellcheck: "false" }, found.text ?? quote);
  return {
    body: [field("Section", select("field", listed(draft.fields), found.field)), field("Statement", text)],
    read: (data) => ({ fields: Object.fromEntries(data) }),
  };
}

function entities(found, { draft, quote }) {
  const types = [...new Set(draft.items.map((item) => item.finding.type))];
  const known = found.text ?? quote;

  // Of the places that hold these words, the first, or the nearest to where the entity was.
  function placeOf(words) {
    const places = draft.transcript.flatMap(({ turn_id: turn, transcript }) =>
      transcript.split(words).slice(0, -1).map((_, at, parts) => {
        const start = [...parts.slice(0, at + 1).join(words)].length;
        return { turn, start, end: start + [...words].length };
      }),
    );
    if (!places.length) throw new Error("Those words are not in the transcript. Write them exactly as they are there.");
    const distance = (place) => 1e6 * Math.abs(place.turn - (found.turn ?? 0)) + Math.abs(place.start - (found.start ?? 0));
    return places.sort((a, b) => distance(a) - distance(b))[0];
  }

  return {
    body: [
      field("Words", input("words", known, { required: true })),
      field("Type", input("type", found.type, { required: true, list: "types" })),
      h("datalist", { id: "types" }, types.map((value) => h("option", { value }))),
      field("Assertion", select("assertion", [["", "None"], ...listed(ASSERTIONS)], found.type ? found.assertion : "present")),
    ],
    read: (data) => ({
      fields: { type: data.get("type"), assertion: data.get("assertion") || null },
      ...(data.get("words") !== known && { evidence: [placeOf(data.get("words"))] }),
    }),
  };
}

export const EDITORS = { flowsheet, orders, record, entities };
