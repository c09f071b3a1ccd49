import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { TerraformStack } from "cdktf";
import { ChartSource, PostRenderer, SafeHelmRelease } from "../../../src";
import { tempFolder } from "../../support/files";
import { Project } from "../../support/project";

export function release(project: Project, stack: TerraformStack, postRenderers: PostRenderer[], name = "web") {
  const chart = ChartSource.fromDirectory("chart");
  return new SafeHelmRelease(stack, name, { name, namespace: project.namespace, chart, wait: false, postRenderers });
}

/** Gives a project a temporary folder of its own, and returns a function that lists what is left in it. */
export function watchScratch(project: Project): () => string[] {
  const folder = (project.env.TMPDIR = tempFolder());
  return () => readdirSync(folder).filter((name) => name.startsWith("safe-helm-"));
}

/** A PATH on which there are only these programs. */
export function pathWith(...programs: string[]): string {
  const folder = tempFolder();
  for (const program of programs) symlinkSync(program, join(folder, program.split("/").at(-1)!));
  return folder;
}

export function deployment(name: string, labels: object = {}, image = "example.com/web:1.0"): object {
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, labels },
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: {
          containers: [
            { name: "main", image, env: [{ name: "KEPT", value: "yes" }] },
            { name: "sidecar", image: "example.com/sidecar:1.0" },
          ],
        },
      },
    },
  };
}

export function documents(...objects: object[]): string {
  return objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("");
}
