// How the service's terms are put to a clinician.

export const TASKS = {
  flowsheet: { name: "Flowsheet", about: "A nurse's dictation, onto the ward's rows", add: "Add a value" },
  orders: { name: "Orders", about: "Medicines, labs, imaging and follow-up", add: "Add an order" },
  record: { name: "Note", about: "A consultation, written up", add: "Add a statement" },
  entities: { name: "Entities", about: "Problems, drugs and tests that were named", add: "Add an entity" },
};

export const ORDER_TYPES = { medication: "Medication", lab: "Lab", imaging: "Imaging", followup: "Follow-up" };

const TERMS = {
  day_before: "Is it the day before?",
  am_or_pm: "AM or PM?",
  unsure_number: "Number may be misheard",
  implausible: "Outside the expected range",
  converted: "Unit converted",
  conflicting: "Conflicts with another",
  partial: "Half of a blood pressure",
  repeated: "Said twice",
  allergy: "Named as an allergy",
  no_row: "No matching row",
  no_field: "No matching field",
  other_person: "About someone else",
  corrected: "Corrected by the speaker",
  ungrounded: "Proposed, but never said",
  sending: "Sending unconfirmed",
  not_sent: "Sending failed",
  sent: "Sent to the EHR",
};

export const titled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const term = (name) => TERMS[name] ?? titled(name);
export const patientId = (reference) => reference.replace("Patient/", "");
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

// A value's heading, its text, and what else qualifies it.
export function summary(task, found) {
  if (task === "flowsheet") {
    return [found.name, `${[found.value].flat().join(", ")} ${found.unit ?? ""}`.trim(), found.time && `at ${found.time}`];
  }
  if (task === "orders") {
    const kind = ORDER_TYPES[found.order_type] + (found.order_type === "medication" ? ` · ${found.action}` : "");
    return [kind, found.description, found.reason && `Reason: ${found.reason}`];
  }
  if (task === "record") return [titled(found.field), found.text];
  return [titled(found.type), found.text, found.assertion && titled(found.assertion)];
}

export const evidenceOf = (found) => found.evidence ?? [{ ...found, quote: found.text }];

// As a datetime-local input takes it, and back with this device's zone.
export const localInput = (date) => new Date(date - date.getTimezoneOffset() * 60000).toISOString().slice(0, 16);

export function zoned(local) {
  const minutes = -new Date(local).getTimezoneOffset();
  return `${local}${minutes < 0 ? "-" : "+"}${new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16)}`;
}
