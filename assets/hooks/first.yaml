{{- /* Runs before the chart's own templates. They must not see the patches, and of all their context share only .Release. */ -}}
{{- $_ := set .Release "SafeHelmHookPatches" .Values.safeHelmHookPatches -}}
{{- $_ := unset .Values "safeHelmHookPatches" -}}
