import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["compare/page/**"], languageOptions: { globals: globals.browser } },
  { files: ["test/page/**"], languageOptions: { globals: globals.node } },
];
