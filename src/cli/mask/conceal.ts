import { Secrets, SENSITIVE } from "./secrets";
import { isSecret, KubeObject } from "../compare/object";
import { at, isMap, Json, JsonMap, keysOf, listAt, same } from "../json";
import { PLACEHOLDERS } from "../terraform/scope";

export const UNKNOWN: string = "(known after apply)";
export const VOLATILE: string = "(differs on every render)";
const CHANGED: string = "(sensitive, changed)";

/**
 * One value in several renders of a release: as it is planned, `again` from the same inputs, with other stand-ins for
 * what is `unknown`, and with every `secret` altered. Whatever differs in a render comes from what that render varied,
 * however the chart has encoded it. A render that was not needed has no key.
 */
export interface Renders {
  readonly planned?: Json;
  readonly again?: Json;
  readonly unknown?: Json;
  readonly secret?: Json;
}

type Pair = [before: Json, after: Json];

/** Two states of an object, fit to print. A masked value that changes still shows as a change. */
export function conceal(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  renders: Renders,
  secrets: Secrets,
): Pair {
  const holdsSecrets = isSecret((after ?? before)!);

  function visit(old: Json, next: Json, here: Renders, hidden: boolean, isRoot: boolean = false): Pair {
    const both = (test: (value: Json) => boolean): boolean =>
      [old, next].every((one) => one === undefined || test(one));
    if (old === undefined && next === undefined) return [old, next];
    if (both(isMap)) {
      const pairs = keysOf(old, next).map((key) => {
        const isData = isRoot && holdsSecrets && (key === "data" || key === "stringData");
        return [
          show(key, secrets),
          visit(
            at(old, key),
            at(next, key),
            descend(here, (one) => at(one, key)),
            hidden || isData,
          ),
        ] as const;
      });
      const side = (index: number): JsonMap =>
        Object.fromEntries(pairs.map(([key, pair]) => [key, pair[index]]).filter(([, value]) => value !== undefined));
      return [old && side(0), next && side(1)];
    }
    if (both(Array.isArray)) {
      const inner = (list: Json[], index: number): Renders => {
        const planned = listAt(here.planned);
        const position = twinOf(list, index, planned);
        return descend(here, (one) => at(one, position));
      };
      const [olds, nexts] = [listAt(old), listAt(next)];
      // An argument that has gone has nothing to be followed by, so it may be the old form of one that has a secret.
      const isSuspect = (item: Json): boolean =>
        "secret" in here && !same(here.secret, here.planned) && !isMap(item) && !nexts.some((one) => same(one, item));
      return [
        old &&
          olds.map(
            (item, index) =>
              visit(item, nexts[twinOf(olds, index, nexts)], inner(olds, index), hidden || isSuspect(item))[0],
          ),
        next &&
          nexts.map((item, index) => visit(olds[twinOf(nexts, index, olds)], item, inner(nexts, index), hidden)[1]),
      ];
    }
    if (!both((one) => typeof one !== "object" || one === null)) {
      return [visit(old, undefined, here, hidden)[0], visit(undefined, next, here, hidden)[1]];
    }
    return concealLeaf(old, next, here, hidden, secrets);
  }

  return visit(before, after, renders, false, true);
}

/** A text with its secrets masked and its stand-ins marked. */
export function show(text: string, secrets: Secrets): string {
  return secrets.mask(text).replaceAll(PLACEHOLDERS[0], UNKNOWN);
}

/** Works line by line, so that one secret in a configuration file does not hide the rest of it. */
function concealLeaf(old: Json, next: Json, renders: Renders, hidden: boolean, secrets: Secrets): Pair {
  const linesOf = (value: Json): string[] => (value === undefined ? [] : String(value).split("\n"));
  const varies = (name: keyof Renders): boolean => name in renders && !same(renders[name], renders.planned);
  const missingFrom = (name: keyof Renders): ((line: string) => boolean) => {
    const lines = new Set(varies(name) ? linesOf(renders[name]) : []);
    return (line) => varies(name) && !lines.has(line);
  };
  const [volatile, unknown, secret] = (["again", "unknown", "secret"] as const).map(missingFrom);
  const oldLines = linesOf(old);
  const rewrite = (value: Json, label: (line: string) => string | undefined): Json => {
    if (value === undefined || value === null) return value;
    const text = linesOf(value)
      .map((line) => label(line) ?? line)
      .join("\n");
    const shown = show(text, secrets);
    return shown === String(value) ? value : shown;
  };

  const before = rewrite(old, (line) => (hidden || secret(line) ? SENSITIVE : undefined));
  const after = rewrite(next, (line) => {
    if (volatile(line) && !same(old, next)) return VOLATILE;
    if (unknown(line) && (hidden || unknown(line.replaceAll(PLACEHOLDERS[0], PLACEHOLDERS[1])))) return UNKNOWN;
    if (!hidden && !secret(line)) return undefined;
    return old === undefined || same(old, next) || oldLines.includes(line) ? SENSITIVE : CHANGED;
  });
  if (!same(before, after) || same(old, next)) return [before, after];
  return [before, String(after).replace(SENSITIVE, CHANGED)];
}

function descend(renders: Renders, step: (value: Json) => Json): Renders {
  return Object.fromEntries(Object.entries(renders).map(([name, value]) => [name, step(value)]));
}

/** Where a list's item is in another state of that list: by its name, its value or its position. -1 if nowhere. */
function twinOf(list: Json[], index: number, other: Json[]): number {
  const name = at(list[index], "name");
  if (same(list[index], other[index]) || (name !== undefined && at(other[index], "name") === name)) return index;
  const found = other.findIndex((item) => (name === undefined ? same(item, list[index]) : at(item, "name") === name));
  return found >= 0 || name !== undefined ? found : index;
}
