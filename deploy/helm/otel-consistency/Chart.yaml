apiVersion: v2
name: otel-consistency
description: Tells whether a deployed LLM agent would make the same decision twice.
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"
