import { Revision } from "../cluster/history";
import { Target } from "../cluster/target";
import {
  definedType,
  identityOf,
  isCrd,
  KubeObject,
  namespaceOf,
  objectsIn,
  typeOf,
  withMetadata,
} from "../compare/object";
import { Helm } from "../helm/helm";
import { at, textAt } from "../json";
import { Secrets } from "../mask/secrets";
import { Entry } from "../report/model";
import { Evaluator } from "../terraform/evaluate";
import { Plan, Resource } from "../terraform/plan";

/** The objects that part of an apply writes, by their identity. One that it deletes is `undefined`. */
export type Effects = Map<string, KubeObject | undefined>;

/** What is at hand while one release is looked at. */
export interface Context {
  readonly plan: Plan;
  readonly resource: Resource;
  readonly helm: Helm;
  readonly evaluator: Evaluator;
  readonly target: Target;
  readonly secrets: Secrets;
  /** What the apply has done by the time it reaches this release. */
  readonly earlier: Effects;
  /** Filled in with what this release does. */
  readonly effects: Effects;
  readonly entry: Entry;
}

export function crdsIn(effects: Effects): KubeObject[] {
  return [...effects.values()].filter((object) => object !== undefined && isCrd(object)) as KubeObject[];
}

/** The objects with the namespace that Helm gives them: the release's by default, and none for a cluster-wide kind. */
export function placed(
  { target, earlier }: Context,
  objects: KubeObject[],
  namespace: string,
  crds: KubeObject[] = [],
): Promise<KubeObject[]> {
  const known = [...crdsIn(earlier), ...objects.filter(isCrd), ...crds];
  return Promise.all(
    objects.map(async (object) => {
      const scope = at(
        known.find((crd) => definedType(crd) === typeOf(object)),
        "spec",
        "scope",
      );
      const namespaced = (await target.api.isNamespaced(object)) ?? scope !== "Cluster";
      return withMetadata(object, { namespace: namespaced ? namespaceOf(object) || namespace : undefined });
    }),
  );
}

/** The objects in a revision's manifest, by their identity. */
export async function storedObjects(
  context: Context,
  revision: Revision | undefined,
): Promise<Map<string, KubeObject>> {
  const release = revision?.content();
  const objects = await placed(context, objectsIn(textAt(release, "manifest")), textAt(release, "namespace"));
  context.secrets.addDataOf(objects);
  return new Map(objects.map((object) => [identityOf(object), object]));
}

export function note({ entry }: Context, text: string): void {
  if (!entry.notes.includes(text)) entry.notes.push(text);
}
