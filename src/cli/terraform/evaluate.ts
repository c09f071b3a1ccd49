import { PLACEHOLDERS, scopeOf, traversalsIn } from "./scope";
import { Terraform } from "./terraform";
import { at, Json, JsonMap, keysOf, leavesOf, mapAt, mapLeaves, mapOf, writeJson } from "../json";

/**
 * Evaluates parts of cdk.tf.json with a plan's values. A plan has neither the providers' settings nor any of a string
 * that is partly unknown. Terraform's console does the work, as only Terraform has its functions.
 */
export class Evaluator {
  constructor(
    private readonly terraform: Terraform,
    private readonly plan: Json,
  ) {}

  /**
   * The tree's value for each of the `PLACEHOLDERS`, or nothing if it cannot be evaluated. With `inStack`, it can also
   * read the stack's files and its modules' outputs, which come from the state and so may be out of date.
   */
  async evaluate(tree: Json, inStack: boolean = false): Promise<Json[] | undefined> {
    const templates = [...new Set(leavesOf(tree).filter(isTemplate))];
    if (templates.length === 0) return PLACEHOLDERS.map(() => tree);
    const traversals = templates.flatMap(traversalsIn);
    const namesIn = (root: string, section: string): string[] =>
      keysOf(at(this.terraform.stack.config, section)).filter((name) =>
        traversals.some((traversal) => traversal[0] === root && traversal[1] === name),
      );
    const wanted = mapOf(namesIn("local", "locals"), (name) => at(this.terraform.stack.config, "locals", name));
    const locals = await this.evaluate(wanted, inStack);
    if (!locals) return undefined;

    const { workspace } = this.terraform;
    const cases = PLACEHOLDERS.map((placeholder, index) => ({
      scope: { ...scopeOf(this.plan, traversals, placeholder), local: locals[index] },
      files: templates.map((text) =>
        workspace.file("template", text.replace(/\b(timestamp|uuid)\(\)/g, `"${placeholder}"`)),
      ),
    }));
    const modules = (inStack ? namesIn("module", "module") : []).map((name) => `"${name}" = module.${name}`);
    const scope = modules.length > 0 ? `merge(c.scope, {module = {${modules.join(", ")}}})` : "c.scope";
    const input = `jsondecode(file(${JSON.stringify(workspace.file("cases.json", writeJson(cases)))}))`;
    const results = await this.ask(`[for c in ${input} : [for f in c.files : templatefile(f, ${scope})]]`, inStack);
    return results?.map((values) =>
      mapLeaves(tree, (leaf) => (isTemplate(leaf) ? at(values, templates.indexOf(leaf)) : leaf)),
    );
  }

  private async ask(expression: string, inStack: boolean): Promise<Json[] | undefined> {
    const { workspace } = this.terraform;
    const planned = mapAt(this.plan, "variables");
    const variables: JsonMap = mapOf(keysOf(planned), (name) => at(planned, name, "value"));
    const args = inStack ? [`-var-file=${workspace.file("plan.tfvars.json", writeJson(variables))}`] : [];
    const { stdout } = await this.terraform.run(["console", ...args], {
      input: `nonsensitive(sensitive(base64encode(jsonencode(${expression}))))\n`,
      ...(inStack
        ? {}
        : { cwd: workspace.folder("console"), env: { TF_DATA_DIR: undefined, TF_WORKSPACE: undefined } }),
    });
    const encoded = /^"([\w+/=]+)"\r?$/m.exec(stdout)?.[1];
    return encoded && JSON.parse(Buffer.from(encoded, "base64").toString());
  }
}

function isTemplate(leaf: Json): leaf is string {
  return typeof leaf === "string" && /[$%]\{/.test(leaf);
}
