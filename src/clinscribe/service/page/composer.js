// Makes a draft from text, a file or the microphone.

import { call } from "./api.js";
import { button, field, fill, form, h, select } from "./dom.js";
import { livePreview } from "./live.js";
import { TASKS, localInput, zoned } from "./words.js";

export function composer(setup, signal) {
  const named = (names) => names.map((name) => [name, name]);
  const wards = select("flowsheet", named(setup.flowsheets), localStorage.getItem("flowsheet"));
  const choices = { flowsheet: field("Flowsheet", wards), record: field("Template", select("template", named(setup.templates))) };
  const choice = h("div", {}, choices.flowsheet);
  const text = h("textarea", { name: "transcript", rows: 9, spellcheck: "false", placeholder: "Paste or type what was said" });
  const preview = livePreview(signal);
  const source = attachment(signal, refresh);

  function refresh() {
    const task = view.elements.task.value;
    if (choice.firstChild !== choices[task]) fill(choice, choices[task]);
    text.disabled = source.isInUse();
    preview.follow(task === "flowsheet" && !text.disabled ? text.value : "", wards.value);
  }

  async function submit(data) {
    const file = await source.file();
    if (!file && !text.value.trim()) throw new Error("Paste a transcript, choose a file, or record.");
    if (file) data.set("file", file);
    const at = data.get("at") || (!file?.name.includes(".json") && localInput(new Date())); // JSON may bring its own
    data.set("at", at ? zoned(at) : "");
    const draft = await call("POST", "drafts", data);
    localStorage.setItem("flowsheet", wards.value);
    if (!signal.aborted) location.hash = `#/drafts/${draft.id}`;
  }

  const tasks = Object.entries(TASKS).map(([task, { name, about }], at) =>
    h("label.task", {}, h("input", { type: "radio", name: "task", value: task, checked: at === 0 }), h("b", {}, name), h("small", {}, about)),
  );
  const view = form(
    "form.card",
    submit,
    h("div.tasks", { role: "radiogroup", "aria-label": "What to make" }, tasks),
    h(
      "div.columns",
      {},
      field("Patient id", h("input", { name: "patient", required: true, "data-first": true })),
      field("Encounter id", h("input", { name: "encounter", placeholder: "Optional" })),
      field("Spoken at", h("input", { name: "at", type: "datetime-local" }), "If empty, the present time"),
      choice,
    ),
    field("Transcript", text),
    preview.element,
    h("div.actions.spread", {}, source.element, h("button.primary", {}, "Make the draft")),
  );
  view.addEventListener("input", refresh);
  return h("div.page", {}, h("div.heading", {}, h("h1", {}, "New draft")), view);
}

// An uploaded file or a recording, which takes the place of typed text.
function attachment(signal, onChange) {
  const element = h("div.actions");
  const picker = h("input", { type: "file", hidden: true, onchange: () => use(picker.files[0]) });
  let file, recorder, stopped;

  function use(chosen) {
    [file, recorder] = [chosen, null];
    picker.value = "";
    draw();
    element.querySelector("button").focus();
    onChange();
  }

  async function record() {
    if (!navigator.mediaDevices) throw new Error("Recording needs HTTPS, unless the service is on this machine.");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    const release = () => stream.getTracks().forEach((track) => track.stop());
    if (signal.aborted) return release();
    signal.addEventListener("abort", release);
    recorder = new MediaRecorder(stream);
    stopped = new Promise((resolve) => {
      recorder.ondataavailable = ({ data }) => {
        release();
        resolve(use(new File([data], "Recording", { type: data.type })));
      };
    });
    recorder.start();
    draw();
    element.querySelector("button").focus();
    onChange();
  }

  function draw() {
    if (recorder) fill(element, button("Stop recording", () => recorder.stop(), "recording"));
    else if (file) fill(element, h("span.attached", {}, file.name), button("Remove", () => use(null), "quiet"));
    else fill(element, button("Record", record, "record"), button("Upload a file", () => picker.click()), picker);
  }

  draw();
  return {
    element,
    isInUse: () => Boolean(file || recorder),
    async file() {
      recorder?.stop();
      await stopped;
      return file;
    },
  };
}
