{{/*
The release is installed with `replace`, so that a failed first install can be retried. Helm would then also install
over a live release whose last upgrade failed, and this stops it.
*/}}
{{- if .Release.IsInstall -}}
  {{- $release := dict "name" .Release.Name "namespace" .Release.Namespace "storage" "STORAGE_KIND" -}}
  {{- if include "safe-helm.was-deployed" $release -}}
    {{- fail (printf "the release %s/%s has been deployed before and is not in the Terraform state; set adoptExisting to take it over as an upgrade, or choose another name" .Release.Namespace .Release.Name) -}}
  {{- end -}}
{{- end -}}
