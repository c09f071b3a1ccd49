import { Chart } from "./chart";
import { asset, assetFolder } from "../../core/assets";
import { crdTemplates, isRendered, templatesOf } from "../crds/templates";
import { addPartials, editFiles, settingsTemplate, wrapTemplate } from "../crds/wrap";

/** The settings of the templates in `assets/ownership`. */
export type OwnershipSettings = {
  /** Mark templated CRDs to outlive the release. */
  readonly keepCrds: boolean;
  /** Take over any object that no release would delete. */
  readonly adopt: boolean;
  readonly atomic: boolean;
  /** CRDs to take over, each with the releases that have let go of it. */
  readonly takes: Record<string, string[]>;
  readonly givesUp: string[];
  readonly owner: string;
  readonly formerOwners: string[];
  readonly storage: string;
};

/** A chart whose CRDs outlive its release, and which takes over only what it may. It is unchanged if neither applies. */
export function guardOwnership(chart: Chart, settings: OwnershipSettings): Chart {
  const checks = settings.adopt || Object.keys(settings.takes).length > 0;
  const templates =
    checks || settings.givesUp.length > 0
      ? templatesOf(chart).filter((one) => isRendered(one) && !one.path.endsWith("NOTES.txt"))
      : settings.keepCrds
        ? crdTemplates(chart, {})
        : [];
  // Where this does not keep the CRDs, the templates of `assets/crd-wrapper` do, and read the settings.
  if (settings.keepCrds && templates.length + settings.givesUp.length === 0) return chart;
  return editFiles(chart, (files, original) => {
    for (const { chart: owner, path } of templates) {
      if (owner === original) wrapTemplate(files, path, "wrapper", "safe-helm.own");
    }
    if (original !== chart) return;
    addPartials(files, "each-crd");
    for (const [path, content] of assetFolder("common")) files.set(`templates/${path}`, content);
    files.set("templates/_safe-helm-objects.tpl", asset("ownership/_safe-helm-objects.tpl"));
    files.set("templates/!!safe-helm-give-up.yaml", asset("ownership/give-up.yaml"));
    // Without checks, releases of any stack share this chart.
    const { keepCrds, takes, givesUp, formerOwners } = settings;
    files.set(
      ...settingsTemplate(
        "ownership-settings",
        checks ? { ...settings, checks } : { keepCrds, takes, givesUp, formerOwners },
      ),
    );
  });
}
