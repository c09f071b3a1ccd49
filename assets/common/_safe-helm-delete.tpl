{{/*
A `hook` that deletes the Secret or ConfigMap of this `kind`, `namespace` and `name`: Helm deletes what has a hook's
name before it creates the hook, and then deletes that too. It runs after hooks that have no weight.
*/}}
{{- define "safe-helm.delete-by-hook" -}}
---
apiVersion: v1
kind: {{ .kind }}
metadata:
  name: {{ toJson .name }}
  namespace: {{ toJson .namespace }}
  annotations:
    helm.sh/hook: {{ .hook }}
    helm.sh/hook-weight: "1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end -}}
