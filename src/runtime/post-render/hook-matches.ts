import { Step } from "./steps";

const MATCH: RegExp = /(?<=^|\n)---\n# Source: .*\n# safe-helm-matched (\S+)\n/g;

/** Takes out the comments in which `assets/hooks` names each patch and image that matched a hook. */
export function takeHookMatches(rendered: Buffer): { manifests: Buffer; matches: Set<string> } {
  const text = rendered.toString("latin1");
  const matches = new Set([...text.matchAll(MATCH)].map(([, name]) => name));
  return { manifests: Buffer.from(text.replace(MATCH, ""), "latin1"), matches };
}

/** What has matched a hook need not match anything else. */
export function withMatchedOptional(step: Step, name: string, matches: ReadonlySet<string>): Step {
  if (step.type !== "patches") return step;
  const relax = <T>(edits: T[], field: string): T[] =>
    edits.map((edit, index) => (matches.has(`${name}.${field}[${index}]`) ? { ...edit, optional: true } : edit));
  return { ...step, patches: relax(step.patches, "patches"), images: relax(step.images, "images") };
}
