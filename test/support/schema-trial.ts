import { randomBytes } from "node:crypto";
import { object, STRING, version, widgetCrd } from "./crds";
import { sharedCluster } from "./project";
import { SchemaCase } from "./schema-cases";
import { eventually } from "./wait";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const SECOND = { storage: false };
const RETIRED = { served: false, storage: false };

type Versions = (old: object, changed: object) => object[];

/** How a new schema comes to meet an object that was written in v1, while that was the only version. */
interface Route {
  /** The versions that the guard finds, if the CRD has changed since then. */
  readonly live?: Versions;
  readonly next: Versions;
  /** The version in which the object is read afterwards. */
  readonly read: string;
  /** Whether it is written once more before that. */
  readonly rewritten?: boolean;
}

export const ROUTES: Record<string, Route> = {
  "its own version changes": { next: (_, changed) => [version("v1", changed)], read: "v1" },
  "the storage version moves": {
    next: (old, changed) => [version("v1", old, SECOND), version("v2", changed)],
    read: "v2",
    rewritten: true,
  },
  "a version that is stored but not served changes": {
    live: (old) => [version("v1", old, RETIRED), version("v2", old)],
    next: (old, changed) => [version("v1", changed, RETIRED), version("v2", old)],
    read: "v2",
  },
  "a version that is served but not stored changes": {
    live: (old) => [version("v1", old), version("v2", old, SECOND)],
    next: (old, changed) => [version("v1", old), version("v2", changed, SECOND)],
    read: "v2",
  },
  "another version is added": {
    next: (old, changed) => [version("v1", old), version("v2", changed, SECOND)],
    read: "v1",
    rewritten: true,
  },
};

/** Takes a batch of cases through a route on the API server. Returns what the guard would have seen, and what was lost. */
export async function tryOnServer(route: string, cases: SchemaCase[]) {
  const { live: liveVersions, next: nextVersions, read, rewritten } = ROUTES[route];
  const group = `g${randomBytes(5).toString("hex")}.example.com`;
  const fields = (key: keyof SchemaCase) => Object.fromEntries(cases.map((one, index) => [`f${index}`, one[key]]));
  const widgets = (name: string) => `/apis/${group}/${name}/widgets`;
  const widgetOf = (name: string, spec: object) => ({
    apiVersion: `${group}/${name}`,
    kind: "Widget",
    metadata: { generateName: "w" },
    spec,
  });
  let generation = 0;
  /** The server takes a moment to use a new schema, so each has a field of its own to wait for. */
  const install = async (versionsOf: Versions, served: string) => {
    const marker = `generation${++generation}`;
    const [old, changed] = [fields("before"), fields("after")].map((one) => object({ ...one, [marker]: STRING }));
    const crd = widgetCrd(group, {}, { scope: "Cluster", versions: versionsOf(old, changed) });
    await (generation === 1 ? call("POST", CRDS, crd) : replace(crd));
    const probe = widgetOf(served, { [marker]: "x" });
    const ask = () => request("POST", `${widgets(served)}?dryRun=All`, probe);
    await eventually(async () => (await ask()).body.spec?.[marker]);
    return crd;
  };

  const sent = JSON.parse(JSON.stringify(fields("value")));
  await install((old) => [version("v1", old)], "v1");
  const { name } = (await call("POST", widgets("v1"), widgetOf("v1", sent))).metadata;
  if (liveVersions) await install(liveVersions, read);
  const live = await call("GET", `${CRDS}/widgets.${group}`);
  const served = live.spec.versions.filter((one: any) => one.served);
  const views = await Promise.all(served.map((one: any) => call("GET", `${widgets(one.name)}/${name}`)));
  for (const view of views) expect(differences(sent, view.spec, "spec")).toEqual([]);

  const next = await install(nextVersions, read);
  const create = (path: string, of: string, spec: object) =>
    leavingOut((left) => request("POST", path, widgetOf(of, withoutKeys(spec, left))));
  const stored = rewritten ? await create(widgets("v1"), "v1", sent) : undefined;
  const latest = stored?.body.metadata.name ?? name;
  const found = await leavingOut(async (left) => {
    const spec = Object.fromEntries(left.map((one) => [one, null]));
    if (left.length > 0) await call("PATCH", `${widgets("v1")}/${latest}`, { spec });
    return request("GET", `${widgets(read)}/${latest}`);
  });
  const unreadable = [...(stored?.left ?? []), ...found.left];
  const readable = withoutKeys(sent, unreadable);
  // A controller writes back what it reads.
  const written = await create(`${widgets(read)}?dryRun=All`, read, found.body.spec);
  const usersPaths = new Set(pathsIn(sent, "spec"));
  const lost = [
    ...differences(readable, found.body.spec, "spec"),
    ...differences(withoutKeys(readable, written.left), written.body.spec, "spec"),
    ...[stored, found, written].flatMap((one) => one?.mistyped ?? []).filter((path) => usersPaths.has(path)),
  ];
  await call("DELETE", `${CRDS}/widgets.${group}`);
  return { route, cases, live, views, next, lost, unreadable };
}

/** Repeats a request without the cases for which the server refuses the whole object, and collects the mistyped paths. */
async function leavingOut(attempt: (left: string[]) => Promise<{ status: number; body: any }>) {
  const left: string[] = [];
  const mistyped: string[] = [];
  for (;;) {
    const { status, body } = await attempt(left);
    if (status < 300) return { body, mistyped, left };
    const refused = (body.message.match(/(?<=spec\.)f\d+/g) ?? []).filter((one: string) => !left.includes(one));
    if (refused.length === 0) throw new Error(body.message);
    left.push(...refused);
    const causes = body.details?.causes?.filter(({ reason }: any) => reason === "FieldValueTypeInvalid") ?? [];
    // An embedded resource that cannot be decoded is reported as text alone.
    const undecoded = status === 422 ? [] : (body.message.match(/spec\.f\S+(?=: Invalid value)/g) ?? []);
    mistyped.push(...causes.map(({ field }: any) => field), ...undecoded);
  }
}

/** A merge patch would take the nulls out of the defaults. */
function replace(crd: any): Promise<void> {
  const path = `${CRDS}/${crd.metadata.name}`;
  return eventually(async () => {
    const { status, body } = await request("PUT", path, { ...(await call("GET", path)), spec: crd.spec });
    if (status !== 200 && status !== 409) throw new Error(body.message);
    return status === 200;
  });
}

function withoutKeys(map: object, keys: string[]): object {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}

function request(method: string, path: string, content?: object) {
  return sharedCluster().request(method, path, content);
}

async function call(method: string, path: string, content?: object): Promise<any> {
  const { status, body } = await request(method, path, content);
  if (status >= 300) throw new Error(`${method} ${path}: ${body.message?.slice(0, 3000)}`);
  return body;
}

function childrenOf(value: any, path: string): [key: string, path: string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).map((key) => [key, Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`]);
}

function pathsIn(value: any, path: string): string[] {
  return [path, ...childrenOf(value, path).flatMap(([key, inner]) => pathsIn(value[key], inner))];
}

/** Where `found` lacks or contradicts what was `sent`. What it adds is no loss. */
function differences(sent: any, found: any, path: string): string[] {
  if (typeof sent !== "object" || sent === null) return sent === found ? [] : [path];
  if (typeof found !== "object" || found === null) return [path];
  return childrenOf(sent, path).flatMap(([key, inner]) => differences(sent[key], found[key], inner));
}
