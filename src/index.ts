export * from "./chart/source";
export * from "./constructs/safe-helm-release";
export * from "./post-render/post-renderer";
export * from "./release/props";
export * from "./values/helm-value";
export * from "./objects/options";
