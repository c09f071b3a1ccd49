import { checkCount } from "../../core/checks";
import { fail } from "../../core/errors";
import { normalizeMap } from "../../core/normalize";
import { isMap, isUnknown, ValueMap } from "../../core/value";
import { parseSetPath } from "../../helm/values/set-path";
import { WaitFor } from "../props/wait";

const KEYS: string[] = ["apiVersion", "kind", "name", "namespace", "condition", "field", "value", "timeout"];

/** What an entry of `waitFor` takes from its construct. */
export interface WaitDefaults {
  readonly namespace: string;
  readonly timeout: number;
}

/** The `waitFor` prop, checked, in the form of an `Expectation`. */
export function expectationsOf(waitFor: readonly WaitFor[], defaults: WaitDefaults): ValueMap[] {
  if (!Array.isArray(waitFor)) fail("waitFor is not a list", "pass [{ apiVersion, kind, name, condition }]");
  return waitFor.map((entry, index) => {
    const prop = `waitFor[${index}]`;
    check(entry, prop);
    const { namespace = defaults.namespace, timeout = defaults.timeout } = entry;
    const expectation = normalizeMap({ ...entry, namespace, timeout }, prop);
    return isUnknown(expectation.value) ? { ...expectation, hidden: true } : expectation;
  });
}

function check(entry: WaitFor, prop: string): void {
  if (!isMap(entry)) fail(`${prop} is not a map`, "pass { apiVersion, kind, name, condition }");
  const { apiVersion, kind, name, condition, field, value, timeout } = entry as WaitFor;
  const stranger = Object.keys(entry).find((key) => !KEYS.includes(key));
  if (stranger) fail(`${prop} has the unknown key ${stranger}`, `use ${KEYS.join(", ")}`);
  for (const [key, given] of Object.entries({ apiVersion, kind, name })) {
    if (typeof given !== "string" || given === "") fail(`${prop} has no ${key}`, "give it one, as a string");
  }
  if (!condition === !field) {
    fail(`${prop} has ${field ? "both condition and field" : "neither condition nor field"}`, "give it one of them");
  }
  if (condition?.includes("=")) {
    fail(`${prop}.condition holds a status`, "pass the type alone, and the status as value");
  }
  if (condition && value !== undefined && !isUnknown(value) && !/^(true|false|unknown)$/i.test(value)) {
    fail(`${prop}.value is not a condition's status`, 'pass "True", "False" or "Unknown"');
  }
  if (field && /^[${]/.test(field) && !isUnknown(field)) {
    fail(`${prop}.field is JSONPath`, "write it as status.loadBalancer.ingress[0].ip");
  }
  if (field) parseSetPath(field, `${prop}.field`);
  checkCount(timeout, `${prop}.timeout`, 1);
}
