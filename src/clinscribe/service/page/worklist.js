// The list of drafts.

import { call, download } from "./api.js";
import { button, chip, dialog, field, fill, h, notify, reporting, select } from "./dom.js";
import { TASKS, patientId, term, when } from "./words.js";

const STATUSES = [["", "All"], ["draft", "Unsigned"], ["signed", "Signed"], ["amended", "Amended"]];

export function standing(draft) {
  const status = {
    draft: chip(draft.amends ? "Amendment, unsigned" : "Draft", "open"),
    signed: chip("Signed", "good"),
    amended: chip("Replaced by an amendment"),
  }[draft.status];
  return [status, draft.delivery && chip(term(draft.delivery), draft.delivery === "sent" ? "good" : "bad")];
}

export async function worklist(setup) {
  const body = h("tbody");
  const foot = h("div.more");
  const patient = h("input", { type: "search", placeholder: "Patient id", "aria-label": "Patient id" });
  const status = select("status", STATUSES, "", { "aria-label": "Status" });

  async function load(before) {
    const wanted = Object.entries({ patient: patient.value.trim(), status: status.value, before }).filter(([, value]) => value);
    const { drafts, next } = await call("GET", `drafts?${new URLSearchParams(wanted)}`);
    fill(body, before && [...body.children], drafts.map(line));
    fill(foot, next && button("Show older", () => load(next)), !body.children.length && h("p.empty", {}, "No drafts here yet."));
  }

  await load();
  const headings = ["Patient", "Kind", "Status", "Made", "By"].map((name) => h("th", { scope: "col" }, name));
  const forOwner = [button("Add a flowsheet", () => addFlowsheet(setup)), button("Export training data", () => exportCorpus(setup))];
  return h(
    "div.page",
    {},
    h("div.heading", {}, h("h1", {}, "Drafts"), h("div.actions", {}, setup.user.is_owner && forOwner, h("a.primary", { href: "#/new" }, "New draft"))),
    h("div.filters", { onchange: reporting(() => load()) }, patient, status),
    h("div.card.flush", {}, h("table", {}, h("thead", {}, h("tr", {}, headings)), body), foot),
  );
}

function line(draft) {
  return h(
    "tr",
    {},
    h("td", {}, h("a.whole", { href: `#/drafts/${draft.id}` }, patientId(draft.patient))),
    h("td", {}, TASKS[draft.task].name, draft.flowsheet && h("small", {}, ` ${draft.flowsheet}`)),
    h("td", {}, standing(draft), draft.pending > 0 && chip(`${draft.pending} to check`, "warn")),
    h("td", {}, when(draft.created_at)),
    h("td", {}, draft.signed_by ?? draft.created_by),
  );
}

function addFlowsheet(setup) {
  const fields = [
    field("Ward", h("input", { name: "name", required: true }), "A flowsheet of the same name is replaced for new drafts."),
    field("File", h("input", { name: "file", type: "file", required: true }), "CSV, Excel, JSON or a FHIR Questionnaire"),
  ];
  dialog("Add a flowsheet", fields, "Add", async (data) => {
    const { name, rows, notes, twins } = await call("PUT", `flowsheets/${encodeURIComponent(data.get("name").trim())}`, data);
    setup.flowsheets = [...new Set([name, ...setup.flowsheets])];
    const warnings = [...notes, ...twins.map((ids) => `Speech cannot tell rows ${ids.join(", ")} apart.`)];
    notify([`${name} has ${rows} rows.`, ...warnings].join(" "), warnings.length ? "warn" : "done");
  });
}

function exportCorpus(setup) {
  const wards = setup.flowsheets.map((name) => [`flowsheet?${new URLSearchParams({ flowsheet: name })}`, `Flowsheet: ${name}`]);
  const others = Object.entries(TASKS).slice(1).map(([task, { name }]) => [task, name]);
  const choice = field("Signed drafts of", select("task", [...wards, ...others]), "The file holds patients' speech.");
  dialog("Export training data", choice, "Download", (data) => download(`corpus/${data.get("task")}`, "signed.jsonl"));
}
