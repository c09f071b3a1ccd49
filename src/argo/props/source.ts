import { ArgoHelmOptions } from "./helm";
import { ArgoKustomizeOptions } from "./kustomize";

/** A named piece of text. */
export interface ArgoNameValue {
  /** The name. */
  readonly name: string;

  /** The text. */
  readonly value: string;
}

/** An argument for Jsonnet. */
export interface ArgoJsonnetVariable extends ArgoNameValue {
  /**
   * Evaluate the value as Jsonnet.
   *
   * @default false
   */
  readonly code?: boolean;
}

/** How Argo CD evaluates Jsonnet files. */
export interface ArgoJsonnetOptions {
  /**
   * External variables.
   *
   * @default - none
   */
  readonly extVars?: ArgoJsonnetVariable[];

  /**
   * Top-level arguments.
   *
   * @default - none
   */
  readonly tlas?: ArgoJsonnetVariable[];

  /**
   * Library folders, from the repository's root.
   *
   * @default - none
   */
  readonly libs?: string[];
}

/** How Argo CD reads a folder of plain manifests. */
export interface ArgoDirectoryOptions {
  /**
   * Read its subfolders too.
   *
   * @default false
   */
  readonly recurse?: boolean;

  /**
   * A glob of the files to read.
   *
   * @default - all manifests
   */
  readonly include?: string;

  /**
   * A glob of the files to skip.
   *
   * @default - none
   */
  readonly exclude?: string;

  /**
   * Arguments for Jsonnet files.
   *
   * @default - none
   */
  readonly jsonnet?: ArgoJsonnetOptions;
}

/** A parameter of a config management plugin. */
export interface ArgoPluginParameter {
  /** The name that the plugin announces. */
  readonly name: string;

  /**
   * Its value, if it is text.
   *
   * @default - none
   */
  readonly string?: string;

  /**
   * Its value, if it is a list.
   *
   * @default - none
   */
  readonly array?: string[];

  /**
   * Its value, if it is a map.
   *
   * @default - none
   */
  readonly map?: { [key: string]: string };
}

/** A config management plugin. */
export interface ArgoPluginOptions {
  /**
   * The plugin's name.
   *
   * @default - the plugin that discovers the folder
   */
  readonly name?: string;

  /**
   * Environment variables for it.
   *
   * @default - none
   */
  readonly env?: ArgoNameValue[];

  /**
   * Its parameters.
   *
   * @default - none
   */
  readonly parameters?: ArgoPluginParameter[];
}

/** What every source takes. */
export interface ArgoSourceOptions {
  /** The repository's URL, without credentials. */
  readonly repoUrl: string;

  /**
   * A name for Argo CD's UI and CLI.
   *
   * @default - none
   */
  readonly name?: string;

  /**
   * Raw fields to merge into the source, for those that are newer than this library. Null removes a field.
   *
   * @default - none
   */
  readonly overrides?: { [key: string]: any };
}

/** A chart in a Helm repository or an OCI registry. */
export interface ArgoHelmChartOptions extends ArgoSourceOptions, ArgoHelmOptions {
  /** The chart's name. */
  readonly chart: string;

  /** The chart's version, or a range. */
  readonly targetRevision: string;
}

/** A folder in a git repository. Argo CD detects its tool, unless one of `helm`, `kustomize`, `directory` and `plugin` is set. */
export interface ArgoGitOptions extends ArgoSourceOptions {
  /**
   * The folder, or `.` for the root.
   *
   * @default - no manifests, for a source that only lends its files through `ref`
   */
  readonly path?: string;

  /**
   * A branch, tag, commit or range of tags.
   *
   * @default - HEAD
   */
  readonly targetRevision?: string;

  /**
   * Match a range in `targetRevision` only against tags with this prefix.
   *
   * @default - none
   */
  readonly tagPrefix?: string;

  /**
   * A name by which other sources use this one's files, as `$name/values.yaml`.
   *
   * @default - none
   */
  readonly ref?: string;

  /**
   * Options for a Helm chart.
   *
   * @default - none
   */
  readonly helm?: ArgoHelmOptions;

  /**
   * Options for a kustomization.
   *
   * @default - none
   */
  readonly kustomize?: ArgoKustomizeOptions;

  /**
   * Options for plain manifests.
   *
   * @default - none
   */
  readonly directory?: ArgoDirectoryOptions;

  /**
   * Options for a config management plugin.
   *
   * @default - none
   */
  readonly plugin?: ArgoPluginOptions;
}
