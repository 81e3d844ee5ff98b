// Reads a resource from each line, and answers with a line that lists its faults against the R4 definitions.

import { createInterface } from "node:readline";
import { indexStructureDefinitionBundle, validateResource } from "@medplum/core";
import { readJson } from "@medplum/definitions";

const resourcesIn = (...names) => names.flatMap((name) => readJson(`fhir/r4/${name}.json`).entry.map((entry) => entry.resource));
const structures = resourcesIn("profiles-types", "profiles-resources").filter((each) => each.resourceType === "StructureDefinition");
const known = new Map([...structures, ...resourcesIn("profiles-others", "valuesets")].map((each) => [each.url, each]));
indexStructureDefinitionBundle(structures);

const DEFINITIONS = "http://hl7.org/fhir/StructureDefinition/";
// R4 requires these profiles of any Observation with these codes.
const VITALS = {
  "8867-4": "heartrate", "9279-1": "resprate", "2708-6": "oxygensat", "8310-5": "bodytemp", "8302-2": "bodyheight",
  "9843-4": "headcircum", "29463-7": "bodyweight", "39156-5": "bmi", "85354-9": "bp",
};

const flattened = (concepts = []) => concepts.flatMap((each) => [each.code, ...flattened(each.concept)]);
const codesOf = (url) => known.get(url.split("|")[0])?.compose.include.flatMap((part) => flattened(part.concept ?? known.get(part.system)?.concept));
const valuesAt = (values, [key, ...rest]) => (key ? valuesAt(values.flatMap((value) => value[key] ?? []), rest) : values);

// The validator leaves out required bindings, so they are checked here, from the same definitions.
function unboundCodes(value, definition) {
  return definition.snapshot.element.flatMap(({ id, type = [], binding }) => {
    const values = valuesAt([value], id.replace(/\w+\[x\]:/g, "").split(".").slice(1));
    const kind = type.length === 1 && type[0].code;
    if (id.includes(".") && ["Timing", "Dosage", "Narrative"].includes(kind)) return values.flatMap((each) => unboundCodes(each, known.get(DEFINITIONS + kind)));
    const codes = kind === "code" && binding?.strength === "required" && codesOf(binding.valueSet);
    return codes?.length ? values.filter((code) => !codes.includes(code)).map((code) => `${id} cannot be ${code}`) : [];
  });
}

// The validator cannot follow a slice that is told by a slice inside it, as blood pressure's components are.
// This gives each component its inner code as a pattern, which says the same.
function withSimpleSlices(profile) {
  const elements = structuredClone(profile.snapshot.element);
  for (const inner of elements.filter(({ id }) => /component:\w+\.code\.coding:\w+\.code$/.test(id))) {
    const code = elements.find(({ id }) => id === inner.id.replace(/\.coding:.*/, ""));
    code.patternCodeableConcept = { coding: [{ system: "http://loinc.org", code: inner.fixedCode }] };
    elements.find(({ id }) => id === "Observation.component").slicing.discriminator = [{ type: "pattern", path: "code" }];
  }
  return { ...profile, snapshot: { element: elements } };
}

function faults(resource) {
  const vitals = resource.code?.coding?.map(({ code }) => VITALS[code]).filter(Boolean) ?? [];
  const profiles = [DEFINITIONS + resource.resourceType, ...(resource.meta?.profile ?? []), ...vitals.map((name) => DEFINITIONS + name)];
  const own = profiles.flatMap((url) => {
    try {
      validateResource(resource, { profile: withSimpleSlices(known.get(url)) });
      return unboundCodes(resource, known.get(url));
    } catch (error) {
      return [error.message];
    }
  });
  return [...own, ...(resource.entry ?? []).flatMap((entry) => faults(entry.resource))];
}

for await (const line of createInterface(process.stdin)) console.log(JSON.stringify(faults(JSON.parse(line))));
