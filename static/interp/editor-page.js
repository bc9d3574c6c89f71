import { find } from "../js/dom.js";
import { messageOf } from "../js/toast.js";
import { Editor } from "./editor.js";

try {
  new Editor(JSON.parse(find("#setup", HTMLScriptElement).text));
} catch (error) {
  find("#waiting", HTMLElement).hidden = true;
  find("#problem", HTMLElement).textContent = messageOf(error);
  throw error;
}
