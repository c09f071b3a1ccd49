apiVersion: v2
name: safe-helm-absent
version: 1.0.0
