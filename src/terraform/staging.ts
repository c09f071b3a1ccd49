import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ISynthesisSession, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { stackState, State } from "./state";
import { fail } from "../core/errors";
import { bundledProgram } from "../core/programs";
import { LIBRARY_FOLDER } from "../helm/stack-description";

interface StagedFile {
  readonly content: () => Buffer;
  readonly executable: boolean;
}

const stagedFilesOf: State<Map<string, StagedFile>> = stackState("staged files", startStaging);

/**
 * Puts a file in the stack's folder at synth, and returns its path from there, which is where Terraform runs. A name
 * stands for its content: the first use of it wins, so whatever is shared is made and written once a stack.
 */
export function stageFile(scope: IConstruct, name: string, content: () => Buffer, executable: boolean = false): string {
  const files = stagedFilesOf(scope);
  if (!files.has(name)) files.set(name, { content, executable });
  return stagedPath(name);
}

/** Stages a program of `src/runtime`, and returns the path to give to node. It is in users' states, so it has no hash. */
export function stageProgram(scope: IConstruct, name: string): string {
  return stageFile(scope, `${name}.cjs`, () => bundledProgram(name));
}

export function stagedPath(name: string): string {
  return `./${LIBRARY_FOLDER}/${name}`;
}

/** CDKTF's HCL writer mangles quotes and backslashes in expressions, which would change values without a word. */
export function refuseHclOutput(scope: IConstruct): void {
  if ((scope.node.root as { hclOutput?: boolean }).hclOutput) {
    fail("HCL output cannot carry this construct's text and types unchanged", "synthesize JSON, without --hcl");
  }
}

function startStaging(stack: TerraformStack): Map<string, StagedFile> {
  const files = new Map<string, StagedFile>();
  const onSynthesize = (session: ISynthesisSession): void => {
    const root = join(session.outdir, session.manifest.forStack(stack).workingDirectory, LIBRARY_FOLDER);
    rmSync(root, { recursive: true, force: true });
    for (const [name, file] of files) {
      const path = join(root, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, file.content());
      if (file.executable) chmodSync(path, 0o755);
    }
  };
  atSynthesis(new Construct(stack, "SafeHelmFiles"), onSynthesize);
  return files;
}

/** Runs `onSynthesize` when the construct's stack is written, as TerraformAsset does. CDKTF does not export its hook. */
export function atSynthesis(construct: IConstruct, onSynthesize: (session: ISynthesisSession) => void): void {
  Object.defineProperty(construct, Symbol.for("cdktf/customSynthesis"), { value: { onSynthesize } });
}
