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

const patternOf = (type) => known.get(DEFINITIONS + type).snapshot.element.at(-1).type[0].extension.find(({ url }) => url.endsWith("regex")).valueString;

// The validator passes over required bindings, values fixed in a slice, and a time's zone. These come from the same definitions.
function overlooked(value, definition) {
  return definition.snapshot.element.flatMap(({ id, type = [], binding, fixedCode, fixedUri }) =>
    type.flatMap(({ code: kind }) => {
      const path = id.replace(/\w+\[x\]:/g, "").replace(/:\w+/g, "").replace(/\[x\]$/, kind[0].toUpperCase() + kind.slice(1));
      const values = valuesAt([value], path.replace("[x]", "Quantity").split(".").slice(1));
      if (["Timing", "Dosage", "Narrative"].includes(kind)) return values.flatMap((each) => overlooked(each, known.get(DEFINITIONS + kind)));
      const fixed = fixedCode ?? fixedUri;
      if (fixed) return values.length && !values.includes(fixed) ? [`${id} must be ${fixed}`] : [];
      const codes = kind === "code" && binding?.strength === "required" && codesOf(binding.valueSet);
      const isTime = ["dateTime", "instant"].includes(kind);
      const fits = (each) => (isTime ? new RegExp(`^(${patternOf(kind)})$`).test(each) : !codes?.length || codes.includes(each));
      return values.filter((each) => !fits(each)).map((each) => `${id} cannot be ${each}`);
    }),
  );
}

function faults(resource) {
  const vitals = resource.code?.coding?.map(({ code }) => VITALS[code]).filter(Boolean) ?? [];
  const profiles = [DEFINITIONS + resource.resourceType, ...(resource.meta?.profile ?? []), ...vitals.map((name) => DEFINITIONS + name)];
  const own = profiles.flatMap((url) => {
    try {
      // It cannot follow a slice inside a slice, as blood pressure has, so that profile gets only the other checks.
      if (!url.endsWith("/bp")) validateResource(resource, { profile: known.get(url) });
      return overlooked(resource, known.get(url));
    } catch (error) {
      return [error.message];
    }
  });
  return [...own, ...(resource.entry ?? []).flatMap((entry) => faults(entry.resource))];
}

for await (const line of createInterface(process.stdin)) console.log(JSON.stringify(faults(JSON.parse(line))));
