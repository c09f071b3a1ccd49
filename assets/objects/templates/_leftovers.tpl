{{/*
Fails if the merge has carried into `want` something that would defeat an Argo CD object's props. `argo.refuse` maps
the JSON pointers of such fields to what Argo CD does about them, and `argo.refuseCascade` points to a list of finalizers.
It also fails on the pointers in `undeclared`, which an adoption would keep.
*/}}
{{- define "safe-helm.refuse-leftovers" -}}
  {{- $metadata := .want.metadata -}}
  {{- $subject := printf "%s %s/%s still has" .want.kind $metadata.namespace $metadata.name -}}
  {{- /* Terraform does not wrap an indented line, so the command can be copied. */ -}}
  {{- $command := printf "and apply again:\n\n  kubectl patch %ss.argoproj.io %s --namespace %s" (lower .want.kind) $metadata.name $metadata.namespace -}}
  {{- $problems := list -}}

  {{- range $pointer, $effect := .argo.refuse -}}
    {{- $found := dict -}}
    {{- include "safe-helm.find" (dict "value" $.want "path" (rest (splitList "/" $pointer)) "found" $found) -}}
    {{- if $found -}}
      {{- $field := regexReplaceAll "/(\\d+)" $pointer "[$1]" | trimPrefix "/" | replace "/" "." -}}
      {{- $patch := toJson (list (dict "op" "remove" "path" $pointer)) -}}
      {{- /* Nothing has been written, so Argo CD would sync an object that has neither the field nor the props. */ -}}
      {{- $fix := "copy what you need into the props, pause automated sync, remove it" -}}
      {{- $problems = append $problems (printf "%s %s from another manager, and Argo CD %s; %s %s --type json --patch '%s'\n" $subject $field $effect $fix $command $patch) -}}
    {{- end -}}
  {{- end -}}

  {{- with .undeclared -}}
    {{- $patch := list -}}
    {{- range . -}}{{- $patch = append $patch (dict "op" "remove" "path" .) -}}{{- end -}}
    {{- $fix := "declare what you need or name it in externallyManaged; or pause automated sync, remove the rest" -}}
    {{- $problems = append $problems (printf "%s %s, which the props do not declare and adoption would keep; %s %s --type json --patch '%s'\n" $subject (join ", " .) $fix $command (toJson $patch)) -}}
  {{- end -}}

  {{- with .argo.refuseCascade -}}
    {{- $path := rest (splitList "/" .) -}}
    {{- $found := dict "value" list -}}
    {{- include "safe-helm.find" (dict "value" $.want "path" $path "found" $found) -}}
    {{- $patch := list -}}
    {{- range $found.value -}}
      {{- if not (hasPrefix "resources-finalizer.argocd.argoproj.io" .) -}}{{- $patch = append $patch . -}}{{- end -}}
    {{- end -}}
    {{- if ne (len $patch) (len $found.value) -}}
      {{- range reverse $path -}}{{- $patch = dict . $patch -}}{{- end -}}
      {{- $problem := "a cascade finalizer from another manager, so deleting it would delete its workloads" -}}
      {{- $problems = append $problems (printf "%s %s; set cascadeDelete, or remove the finalizer %s --type merge --patch '%s'\n" $subject $problem $command (toJson $patch)) -}}
    {{- end -}}
  {{- end -}}

  {{- if $problems -}}{{- fail (join "\n" $problems) -}}{{- end -}}
{{- end -}}

{{/* Sets `found.value` to what `value` has at `path`, a list of keys and indexes, if it has anything there. */}}
{{- define "safe-helm.find" -}}
  {{- if not .path -}}
    {{- $_ := set .found "value" .value -}}
  {{- else -}}
    {{- $step := first .path -}}
    {{- if and (kindIs "map" .value) (hasKey .value $step) -}}
      {{- include "safe-helm.find" (dict "value" (index .value $step) "path" (rest .path) "found" .found) -}}
    {{- else if and (kindIs "slice" .value) (lt (int $step) (len .value)) -}}
      {{- include "safe-helm.find" (dict "value" (index .value (int $step)) "path" (rest .path) "found" .found) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
