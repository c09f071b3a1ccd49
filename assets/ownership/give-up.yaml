{{- /*
An upgrade deletes a CRD that has left the chart, unless the live one says to keep it. So one that has moved elsewhere
stays for this revision, with that mark. Helm renders in reverse order of name, so this runs after every wrapper.
*/ -}}
{{- range $name := (include "safe-helm.ownership-settings" . | fromJson).givesUp -}}
  {{- if and $.Release.IsUpgrade (not (has $name ($.Release.SafeHelmPrinted | default list))) -}}
    {{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name -}}
      {{- if and (include "safe-helm.holds" (dict "release" $.Release "live" .)) (not (include "safe-helm.survives-uninstall" .)) -}}
        {{- include "safe-helm.keep" (dict "root" $ "annotations" .metadata.annotations) }}
---
{{ toJson (set (pick . "apiVersion" "kind" "spec") "metadata" (pick .metadata "name" "labels" "annotations")) | replace "\u0085" "\\u0085" }}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
