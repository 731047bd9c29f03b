import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["command/rendering/page/**"], languageOptions: { globals: globals.browser } },
  // A test also has functions that it sends to the browser.
  {
    files: ["test/page/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
