import { TerraformProvider } from "cdktf";
import { IConstruct } from "constructs";
import { fail } from "../../core/errors";
import { sha256 } from "../../core/hash";
import { memo } from "../../core/memo";
import { expression } from "../../terraform/expression";
import { aliasOf } from "../../terraform/providers";
import { stackState, State } from "../../terraform/state";
import { hasTokens } from "../../terraform/tokens";

const MAX_RELEASE_NAME: number = 53;
const HASH_LENGTH: number = 8;
const KEPT_LENGTH: number = MAX_RELEASE_NAME - HASH_LENGTH - 1;
const LABEL: string = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const DOTTED: RegExp = new RegExp(`^${LABEL}(\\.${LABEL})*$`);

/** Checks a name that Kubernetes wants as a DNS subdomain. Tokens pass. */
export function checkName(name: string, prop: string, maxLength: number = 253): string {
  if (typeof name !== "string" || (!hasTokens(name) && (name.length > maxLength || !DOTTED.test(name)))) {
    fail(
      `${prop} ${JSON.stringify(name)} is not a valid name`,
      `use at most ${maxLength} lower-case letters, digits, dashes and dots, with a letter or digit at each end`,
    );
  }
  return name;
}

export function checkReleaseName(name: string): string {
  return checkName(name, "name", MAX_RELEASE_NAME);
}

export function checkNamespace(namespace: string, prop: string = "namespace"): string {
  if (
    typeof namespace !== "string" ||
    (!hasTokens(namespace) && !new RegExp(`^(?=.{1,63}$)${LABEL}$`).test(namespace))
  ) {
    fail(
      `${prop} ${JSON.stringify(namespace)} is not a valid namespace`,
      "use at most 63 lower-case letters, digits and dashes, with a letter or digit at each end",
    );
  }
  return namespace;
}

/** The name of a release that the library makes. Users' clusters hold these names, so this must never change. */
export function generatedName(prefix: string, name: string): string {
  const full = prefix + name;
  if (!hasTokens(full)) {
    if (full.length <= MAX_RELEASE_NAME) return full;
    return `${full.slice(0, KEPT_LENGTH).replace(/[.-]+$/, "")}-${sha256(full).slice(0, HASH_LENGTH)}`;
  }
  return expression((toExpression) => {
    const text = toExpression(full);
    const kept = `replace(substr(${text}, 0, ${KEPT_LENGTH}), "/[.-]+$/", "")`;
    const shortened = `join("-", [${kept}, substr(sha256(${text}), 0, ${HASH_LENGTH})])`;
    return `(length(${text}) <= ${MAX_RELEASE_NAME} ? ${text} : ${shortened})`;
  });
}

const releasesOf: State<Map<string, IConstruct>> = stackState("releases", () => new Map());

/** Refuses two constructs for one release: each apply would undo the other. */
export function claimRelease(scope: IConstruct, name: string, namespace: string, provider?: TerraformProvider): void {
  const key = `${aliasOf(provider)}/${namespace}/${name}`;
  const first = memo(releasesOf(scope), key, () => scope);
  if (first !== scope) fail(`name gives the same release as ${first.node.path}`, "choose another name or namespace");
}
