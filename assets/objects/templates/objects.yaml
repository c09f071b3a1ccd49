{{- range $id, $declared := .Values.objects }}
  {{- $want := deepCopy $declared -}}

  {{- /* The live Secret has only `data`, so that is the form in which a removed key can be noticed. */ -}}
  {{- if and (eq $want.apiVersion "v1") (eq $want.kind "Secret") -}}
    {{- $data := $want.data | default dict -}}
    {{- range $key, $value := $want.stringData -}}
      {{- $_ := set $data $key (ternary $value (toJson $value) (kindIs "string" $value) | b64enc) -}}
    {{- end -}}
    {{- $_ := set (unset $want "stringData") "data" $data -}}
  {{- end -}}

  {{- $live := lookup $want.apiVersion $want.kind ($want.metadata.namespace | default $.Release.Namespace) $want.metadata.name -}}
  {{- $annotations := $want.metadata.annotations | default dict -}}
  {{- $_ := set $want.metadata "annotations" $annotations -}}
  {{- $_ := set $annotations "cdktf-safe-helm/owner" $.Values.owner -}}
  {{- if $.Values.keep -}}
    {{- include "safe-helm.keep" (dict "root" $ "annotations" $annotations) -}}
  {{- else if and $live (not (include "safe-helm.holds" (dict "release" $.Release "live" $live))) -}}
    {{- /* The release that is giving this object up may upgrade after us, and would delete it without these. */ -}}
    {{- $_ := merge $annotations (pick ($live.metadata.annotations | default dict) "helm.sh/resource-policy" "cdktf-safe-helm/kept-by") -}}
  {{- end -}}
  {{- /* The version tells the CRD's release which one this manifest needs to be served. */ -}}
  {{- $outline := dict "apiVersion" (dict $want.apiVersion dict) -}}
  {{- include "safe-helm.outline" (dict "value" (omit $want "apiVersion" "kind") "into" $outline) -}}
  {{- $_ := set $annotations "cdktf-safe-helm/fields" (toJson $outline) -}}

  {{- if $live -}}
    {{- if not (include "safe-helm.was-let-go" (dict "live" $live "from" (get ($.Values.takes | default dict) $id))) -}}
      {{- include "safe-helm.check-live" (dict "root" $ "live" $live) -}}
    {{- end -}}
    {{- include "safe-helm.merge" (dict "want" $want "live" $live) -}}
    {{- include "safe-helm.external" (dict "root" $ "declared" $declared "want" $want "live" $live) -}}
    {{- /* An install patches and cannot remove a field, so what an earlier release declared stays listed for the next upgrade. */ -}}
    {{- if $.Release.IsInstall -}}
      {{- $was := dig "annotations" "cdktf-safe-helm/fields" "{}" $live.metadata | fromJson -}}
      {{- $_ := set $annotations "cdktf-safe-helm/fields" (mergeOverwrite $was $outline | toJson) -}}
    {{- end -}}
  {{- end -}}
  {{- /* As a hook, the object would be skipped by upgrades, or deleted and created again by each. */ -}}
  {{- $_ := unset $annotations "helm.sh/hook" }}
---
{{ toJson $want | replace "\u0085" "\\u0085" }}
{{- end }}
