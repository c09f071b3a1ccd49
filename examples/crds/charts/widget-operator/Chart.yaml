apiVersion: v2
name: widget-operator
version: 1.0.0
