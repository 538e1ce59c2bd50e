// The types of static/codemirror/, which the build takes from npm's packages.

declare module "*/codemirror-commands.js" {
  export * from "@codemirror/commands";
}
declare module "*/codemirror-lang-java.js" {
  export * from "@codemirror/lang-java";
}
declare module "*/codemirror-lang-json.js" {
  export * from "@codemirror/lang-json";
}
declare module "*/codemirror-lang-python.js" {
  export * from "@codemirror/lang-python";
}
declare module "*/codemirror-language.js" {
  export * from "@codemirror/language";
}
declare module "*/codemirror-search.js" {
  export * from "@codemirror/search";
}
declare module "*/codemirror-state.js" {
  export * from "@codemirror/state";
}
declare module "*/codemirror-view.js" {
  export * from "@codemirror/view";
}
declare module "*/lezer-highlight.js" {
  export * from "@lezer/highlight";
}
