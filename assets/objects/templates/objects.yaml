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

  {{- $annotations := $want.metadata.annotations | default dict -}}
  {{- $_ := set $want.metadata "annotations" $annotations -}}
  {{- $_ := set $annotations "cdktf-safe-helm/owner" $.Values.owner -}}
  {{- if $.Values.keep -}}{{- include "safe-helm.keep" (dict "root" $ "annotations" $annotations) -}}{{- end -}}
  {{- $outline := dict -}}
  {{- include "safe-helm.outline" (dict "value" (omit $want "apiVersion" "kind") "into" $outline) -}}
  {{- $_ := set $annotations "cdktf-safe-helm/fields" (toJson $outline) -}}

  {{- $live := lookup $want.apiVersion $want.kind ($want.metadata.namespace | default $.Release.Namespace) $want.metadata.name -}}
  {{- if $live -}}
    {{- include "safe-helm.check-live" (dict "root" $ "live" $live) -}}
    {{- include "safe-helm.merge" (dict "want" $want "live" $live) -}}
    {{- include "safe-helm.external" (dict "root" $ "want" $want "live" $live) -}}
    {{- /* An install patches and cannot remove a field, so what an earlier release declared stays listed for the next upgrade. */ -}}
    {{- if $.Release.IsInstall -}}
      {{- $was := dig "annotations" "cdktf-safe-helm/fields" "{}" $live.metadata | fromJson -}}
      {{- $_ := set $annotations "cdktf-safe-helm/fields" (mergeOverwrite $was $outline | toJson) -}}
    {{- end -}}
  {{- end }}
---
{{ toJson $want | replace "\u0085" "\\u0085" }}
{{- end }}
