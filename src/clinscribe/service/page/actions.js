// What can be done with a whole draft: sign, export, send, amend, refile or delete it, and see its history.

import { call, download } from "./api.js";
import { button, dialog, field, h, notify, select } from "./dom.js";
import { localInput, patientId, summary, term, when, zoned } from "./words.js";

const FORMATS = [
  ["fhir", "FHIR R4 bundle", "json"],
  ["hl7", "HL7 v2 message", "hl7", "flowsheet"],
  ["csv", "Spreadsheet (CSV)", "csv"],
  ["html", "Report (HTML)", "html"],
  ["markdown", "Note (Markdown)", "md", "record"],
];

// `page` has the draft as it is now, and the means to change it.
export function actions(page, setup) {
  const { draft } = page;
  const shared = [button("History", () => history(draft)), draft.status !== "amended" && button("Export", () => exported(draft))];
  if (draft.status === "draft") {
    return [
      button("Delete", () => deleted(page), "quiet"),
      button("Details", () => refiled(page)),
      shared,
      button("Sign", () => sign(page, setup), "primary", { id: "sign" }),
    ];
  }
  const send = async () => {
    await page.change("POST", "/send").finally(page.reload);
    notify("Sent to the EHR.");
  };
  const canSend = setup.can_send && draft.status === "signed" && draft.delivery !== "sent";
  return [
    shared,
    draft.amendment ? h("a.plain", { href: `#/drafts/${draft.amendment}` }, "Open the amendment") : button("Amend", () => amend(draft)),
    canSend && button(draft.delivery ? "Send again" : "Send to the EHR", send, "primary"),
  ];
}

async function sign(page, setup) {
  await page.settled();
  const { draft } = page;
  if (draft.pending) {
    page.choosePending();
    throw new Error(`${draft.pending} still to check. Accept, edit or reject each before signing.`);
  }
  const count = (decision) => draft.items.filter((item) => item.decision === decision).length;
  const facts = { Patient: patientId(draft.patient), Spoken: when(draft.at), Values: `${count("accepted")} accepted, ${count("rejected")} rejected`, "Signed by": setup.user.name };
  const body = [
    h("dl", {}, Object.entries(facts).map(([name, fact]) => [h("dt", {}, name), h("dd", {}, fact)])),
    draft.amends && draft.task === "orders" && h("p", {}, "An order that you changed is withdrawn, and placed again as a new one."),
    h("p.note", {}, "Once signed it is fixed. A change is then an amendment."),
  ];
  dialog("Sign this draft?", body, "Sign", async () => {
    await page.change("POST", "/sign", { version: draft.version });
    return () => notify("Signed.");
  });
}

function exported(draft) {
  const formats = FORMATS.filter(([, , , task]) => !task || task === draft.task);
  const choice = field("Format", select("format", formats), draft.status === "draft" && "It is marked as an unsigned draft.");
  dialog("Export", choice, "Download", (data) => {
    const [format, , suffix] = formats.find(([name]) => name === data.get("format"));
    return download(`drafts/${draft.id}/export?format=${format}`, `${draft.task}-${draft.id.slice(0, 8)}.${suffix}`);
  });
}

function amend(draft) {
  dialog("Amend this record", field("Reason", h("input", { name: "reason", required: true })), "Open an amendment", async (data) => {
    location.hash = `#/drafts/${(await call("POST", `drafts/${draft.id}/amendments`, Object.fromEntries(data))).id}`;
  });
}

function refiled(page) {
  const { patient, encounter, at, amends, version } = page.draft;
  const shown = localInput(new Date(at));
  const body = [
    field("Patient id", h("input", { name: "patient", value: patientId(patient), required: true, readonly: Boolean(amends) })),
    field("Encounter id", h("input", { name: "encounter", value: encounter?.replace("Encounter/", "") })),
    field("Spoken at", h("input", { name: "at", type: "datetime-local", value: shown, required: true })),
  ];
  dialog("Details", body, "Save", async (data) => {
    const time = data.get("at") === shown ? null : zoned(data.get("at"));
    await page.change("PATCH", "", { version, patient: data.get("patient"), encounter: data.get("encounter") || null, at: time });
  });
}

function deleted(page) {
  const warning = h("p", {}, page.draft.amends ? "The signed version stays as it is." : "Its transcript and recording are erased too. This cannot be undone.");
  const remove = async () => {
    await page.settled();
    await call("DELETE", `drafts/${page.draft.id}?version=${page.draft.version}`);
    location.hash = "#/";
  };
  dialog("Delete this draft?", warning, "Delete", remove, "danger");
}

async function history(draft) {
  const { events } = await call("GET", `drafts/${draft.id}/audit`);
  const told = (item) => summary(draft.task, item.finding).slice(0, 2).join(": ");
  const change = ({ before, after }) =>
    !before ? `Added ${told(after)}` : told(before) === told(after) ? `${term(after.decision)}: ${told(after)}` : `${told(before)} → ${told(after)}`;
  const lines = events.map(({ at, user, action, details }) => {
    const engine = details?.engine && `Proposed by ${details.engine.name} ${details.engine.version}`;
    const notes = [engine, details?.reason, details?.problem, details?.format, action === "edited" && details.items.map(change)];
    return h("li", {}, h("b", {}, action === "sending" ? "Sending" : term(action)), ` by ${user}, ${when(at)}`, notes.flat().map((note) => note && h("small", {}, note)));
  });
  dialog("History", h("ol.history", { tabindex: 0 }, lines), null);
}
