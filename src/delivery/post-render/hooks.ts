import { Step } from "./steps";
import { fail, Warn } from "../../core/errors";
import { ValueMap } from "../../core/value";
import { ResolvedChart } from "../../helm/chart/instances";
import { HOOK_PATCHES, hookTemplates, mayChange, patchHooks } from "../../helm/post-render/hooks";
import { ChartEdit } from "../release/staged-chart";

/** What a release needs so that its hooks are patched too. */
export interface HookPatches {
  readonly edit: ChartEdit;
  readonly values: ValueMap;
}

/** Prepares the steps that include hooks, and warns of those that leave it unsaid and would miss one. */
export function hookPatches(
  steps: readonly Step[],
  resolved: ResolvedChart | undefined,
  warn: Warn,
): HookPatches | undefined {
  const named = steps
    .map((step, index) => ({ ...step, name: `postRenderers[${index}]` }))
    .filter((step) => step.instructions.type === "patches" && step.includeHooks !== false);
  if (named.length === 0) return undefined;
  const templates = resolved ? hookTemplates(resolved) : [];
  for (const { name, includeHooks, instructions } of named) {
    if (includeHooks && !resolved) {
      fail(
        `${name}.includeHooks needs the chart's content, which fromProvider does not read`,
        "use fromRepository or fromOci",
      );
    }
    if (!includeHooks && mayChange(instructions, templates)) {
      warn(
        `${name} does not reach the chart's hooks, which it may be meant for; set includeHooks to true, or to false to leave them`,
      );
    }
  }
  const included = named.filter((step) => step.includeHooks);
  if (included.length === 0 || templates.length === 0) return undefined;
  return {
    edit: {
      key: () => JSON.stringify(["hooks", templates.map(({ chart, path }) => [chart.metadata.name, path])]),
      apply: (chart) => patchHooks(chart, templates),
    },
    values: { [HOOK_PATCHES]: included.map(({ name, instructions }) => ({ ...instructions, name })) },
  };
}
