import { Postcondition } from "cdktf";
import { CASCADE_FINALIZER } from "./cascade";
import { Deliverable } from "./delivery";
import { pointerOf } from "./ownership";
import { showPath } from "../core/value";
import { KubeObject, textOf } from "../kube/object";
import { encodeText } from "../terraform/encode";
import { expression } from "../terraform/expression";

// The objects chart makes the same checks for Delivery.HELM, in _leftovers.tpl.

/**
 * Conditions that a manifest has no leftover field. They read the open `metadata`, so on a change they run after the
 * write: whoever then removes a `valuesObject` goes straight to the new values, and not through none.
 */
export function fieldConditions({ object, leftovers }: Deliverable): Postcondition[] {
  return leftovers.fields.map(({ path, effect }) => ({
    condition: `\${self.object.metadata.name == "" ? true : try(${showPath("self.object", path)}, null) == null}`,
    errorMessage: conditionMessage(
      object,
      `${showPath("", path)} from another manager, and Argo CD ${effect}; copy what you need into the props, remove it`,
      `--type json --patch '${JSON.stringify([{ op: "remove", path: pointerOf(path) }])}'`,
    ),
  }));
}

/** A condition that the object at the Terraform expression `root` has no leftover cascade finalizer. */
export function finalizerConditions({ object, leftovers }: Deliverable, root: string): Postcondition[] {
  const path = leftovers.finalizers;
  if (!path) return [];
  const select = (not: string): string =>
    `try([for f in ${showPath(root, path)} : f if ${not}startswith(f, "${CASCADE_FINALIZER}")], [])`;
  // Terraform withholds a message that is made from a masked object.
  const others = expression(() => `nonsensitive(sensitive(jsonencode(${select("!")})))`);
  return [
    {
      condition: `\${length(${select("")}) == 0}`,
      errorMessage: conditionMessage(
        object,
        "a cascade finalizer from another manager, so deleting it would delete its workloads; " +
          "set cascadeDelete, or remove the finalizer",
        `--type merge --patch '${path.reduceRight<string>((inner, step) => `{"${step}":${inner}}`, others)}'`,
      ),
    },
  ];
}

/** A condition that the list of JSON pointers at the Terraform expression `pointers` is empty. */
export function undeclaredCondition({ object }: Deliverable, pointers: string): Postcondition {
  const patch = expression(() => `jsonencode([for pointer in ${pointers} : {op = "remove", path = pointer}])`);
  return {
    condition: `\${length(${pointers}) == 0}`,
    errorMessage: conditionMessage(
      object,
      `${expression(() => `join(", ", ${pointers})`)}, which the props do not declare and adoption would keep; ` +
        "declare what you need or name it in externallyManaged; or pause automated sync, remove the rest",
      `--type json --patch '${patch}'`,
    ),
  };
}

function conditionMessage({ kind, metadata }: KubeObject, problem: string, patch: string): string {
  const [name, namespace] = [textOf(metadata.name), textOf(metadata.namespace)];
  // Terraform does not wrap an indented line, so the command can be copied.
  return encodeText(
    `${kind} ${namespace}/${name} still has ${problem} and apply again:\n\n` +
      `  kubectl patch ${kind.toLowerCase()}s.argoproj.io ${name} --namespace ${namespace} ${patch}\n`,
  );
}
