import {
  ArgoClusterGeneratorOptions,
  ArgoGeneratorOptions,
  ArgoGitGeneratorOptions,
  ArgoMergeGeneratorOptions,
} from "./props/generator";
import { checkRepoUrl, fieldsOf, withOverrides } from "./tree";
import { fail } from "../core/errors";
import { normalize, normalizeMap } from "../core/normalize";
import { ValueMap } from "../core/value";

/** Gives an ApplicationSet its parameter sets, one for each Application. */
export class ArgoGenerator {
  /** A fixed list of parameter sets, each a map. */
  public static fromList(elements: any[], options: ArgoGeneratorOptions = {}): ArgoGenerator {
    return ArgoGenerator.typed("list", options, (prop) => ({ elements: normalize(elements, `${prop}.elements`) }));
  }

  /** A parameter set for each cluster that Argo CD knows. */
  public static fromClusters(options: ArgoClusterGeneratorOptions = {}): ArgoGenerator {
    const { selector, values, flatList } = options;
    return ArgoGenerator.typed("clusters", options, (prop) => fieldsOf({ selector, values, flatList }, prop));
  }

  /** A parameter set for each matching folder or file in a git repository. */
  public static fromGit(options: ArgoGitGeneratorOptions): ArgoGenerator {
    const { repoUrl, revision = "HEAD", postSelector, overrides, ...plain } = options;
    return ArgoGenerator.typed("git", { postSelector, overrides }, (prop) => {
      const fields = fieldsOf({ ...plain, revision, repoURL: checkRepoUrl(repoUrl, `${prop}.repoUrl`) }, prop);
      if ("files" in fields === "directories" in fields) {
        fail(`${prop} needs exactly one of directories and files`, "use a generator for each");
      }
      return fields;
    });
  }

  /** Every combination of two generators' parameter sets. The second may use the first's parameters. */
  public static fromMatrix(
    first: ArgoGenerator,
    second: ArgoGenerator,
    options: ArgoGeneratorOptions = {},
  ): ArgoGenerator {
    return ArgoGenerator.typed("matrix", options, (prop) => ({
      generators: ArgoGenerator._renderAll([first, second], `${prop}.generators`),
    }));
  }

  /** The first generator's parameter sets, each overridden by the matching sets of the later ones. */
  public static fromMerge(generators: ArgoGenerator[], options: ArgoMergeGeneratorOptions): ArgoGenerator {
    return ArgoGenerator.typed("merge", options, (prop) => {
      if (generators.length < 2) fail(`${prop} has nothing to merge`, "pass at least two generators");
      if (!options.mergeKeys?.length) fail(`${prop}.mergeKeys is empty`, "name the parameters that identify a set");
      return {
        generators: ArgoGenerator._renderAll(generators, `${prop}.generators`),
        mergeKeys: normalize(options.mergeKeys, `${prop}.mergeKeys`),
      };
    });
  }

  /** Any generator as Argo CD's manual writes it, such as `{ pullRequest: { github: { ... } } }`. */
  public static fromRaw(generator: { [key: string]: any }): ArgoGenerator {
    return new ArgoGenerator((prop) => {
      const fields = normalizeMap(generator, prop);
      if (Object.keys(fields).filter((key) => key !== "selector").length !== 1) {
        fail(`${prop} must hold exactly one generator`, "pass a map with one key, such as pullRequest or scmProvider");
      }
      return fields;
    });
  }

  /** @internal */
  public static _renderAll(generators: ArgoGenerator[], prop: string): ValueMap[] {
    if (!Array.isArray(generators) || generators.length === 0) fail(`${prop} lists no generator`, "pass at least one");
    return generators.map((generator, index) => {
      if (typeof generator?.fields !== "function") {
        fail(`${prop}[${index}] is not an ArgoGenerator`, "wrap it in ArgoGenerator.fromRaw()");
      }
      return generator.fields(`${prop}[${index}]`);
    });
  }

  private static typed(type: string, options: ArgoGeneratorOptions, body: (prop: string) => ValueMap): ArgoGenerator {
    return new ArgoGenerator((prop) => ({
      [type]: withOverrides(body(`${prop}.${type}`), options.overrides, `${prop}.${type}.overrides`),
      ...fieldsOf({ selector: options.postSelector }, prop),
    }));
  }

  private constructor(private readonly fields: (prop: string) => ValueMap) {}
}
