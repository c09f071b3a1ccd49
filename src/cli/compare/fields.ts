import { KubeObject } from "./object";
import { at, isMap, Json, JsonMap, keysOf, listAt, mapAt, same, textAt } from "../json";

const BY_HAND: RegExp = /^(kubectl|oc$|k9s|curl|Mozilla|node-fetch|dashboard|headlamp|lens)/i;
const CONTROLLER: RegExp =
  /controller|operator|injector|manager|autoscal|reloader|webhook|rotator|^(kube-|kubelet|keda|istiod|pilot-|kyverno|gatekeeper|k3s)/i;

interface Claim {
  readonly manager: string;
  readonly fields: JsonMap;
}

/** What an object's `managedFields` say about one place in it: who wrote it, and how a list's items are told apart. */
export class Fields {
  static of(object: KubeObject): Fields {
    const entries = listAt(object, "metadata", "managedFields");
    return new Fields(entries.map((one) => ({ manager: textAt(one, "manager"), fields: mapAt(one, "fieldsV1") })));
  }

  private constructor(private readonly claims: readonly Claim[]) {}

  /** Whether the server tracks the parts of this value one by one. */
  get isGranular(): boolean {
    return this.claims.some(({ fields }) => keysOf(fields).length > 0);
  }

  /** Whether this is a list whose items are merged, by a key or by their value. */
  get isMerged(): boolean {
    return this.steps().some((step) => /^[kv]:/.test(step));
  }

  /** Whether only people's tools have written here. */
  get isByHand(): boolean {
    return this.claims.length > 0 && this.claims.every(({ manager }) => BY_HAND.test(manager));
  }

  get isByController(): boolean {
    return this.claims.some(({ manager }) => CONTROLLER.test(manager) && !BY_HAND.test(manager));
  }

  field(key: string): Fields {
    return this.descend((step) => step === `f:${key}`);
  }

  item(item: Json): Fields {
    return this.descend((step) => {
      if (!/^[kv]:/.test(step)) return false;
      const key: Json = JSON.parse(step.slice(2));
      return step[0] === "v" ? same(key, item) : keysOf(key).every((name) => same(at(key, name), at(item, name)));
    });
  }

  /** The item of a merged list that stands for the same thing. A key left to its default, as a protocol is, matches. */
  find(list: readonly Json[], item: Json): Json {
    const step = this.steps().find((one) => one.startsWith("k:"));
    if (!step || !isMap(item)) return list.find((other) => same(other, item));
    const names = keysOf(JSON.parse(step.slice(2)));
    const keyOf = (one: Json): Json[] =>
      names.map((name) => at(one, name) ?? (name === "protocol" ? "TCP" : undefined));
    const agrees = (other: Json): boolean =>
      names.every((name) => at(item, name) === undefined || same(at(item, name), at(other, name)));
    return (
      list.find((other) => same(keyOf(other), keyOf(item))) ??
      (names.includes("protocol") ? undefined : list.find(agrees))
    );
  }

  private steps(): string[] {
    return keysOf(...this.claims.map(({ fields }) => fields));
  }

  private descend(matches: (step: string) => boolean): Fields {
    return new Fields(
      this.claims.flatMap(({ manager, fields }) =>
        keysOf(fields)
          .filter(matches)
          .map((step) => ({ manager, fields: mapAt(fields, step) })),
      ),
    );
  }
}
