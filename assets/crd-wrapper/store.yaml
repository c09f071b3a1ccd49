{{- /* Runs before the chart's own templates, which share this context: gives them their files, and hides the subchart. */ -}}
{{- $_ := set . "Files" (get .Subcharts STORE).Files -}}
{{- $_ := unset .Subcharts STORE -}}
{{- $_ := unset .Values STORE -}}
